#include "core/audio/audio_file.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/opaque_ids.h"
#include "core/features/listening/report.h"
#include "core/features/listening/test_builder.h"
#include "core/features/listening/web_mushra.h"
#include "core/io/files.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

#include <format>

// Every rating here is synthetic.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

TestPlan buildExportableTest(TestKind kind, const fs::path& directory) {
    const auto loadOutputs = [](int utterance, const TaskContext&) {
        const Signal speech = makeSyntheticSpeech(1, utterance + 1);
        const Signal noise = makeSyntheticNoise(1, 9);
        return SystemOutputs{"secret take", speech, {speech + 0.1F * noise, speech + noise}, {}};
    };
    const StimulusSource source{.systems = {"secret's first", "secret's second"},
                                .rateHz = 16000,
                                .hasReference = true,
                                .utteranceCount = 2,
                                .loadOutputs = loadOutputs};
    return buildListeningTest(source, {.kind = kind, .abxTrials = 2}, directory);
}

/// Returns the item and condition whose stimulus is a bit-exact prefix of both channels of `file`, or {-1, -1}.
std::pair<int, int> identifyStimulus(const TestPlan& plan, const fs::path& file) {
    const Matrix samples = readAudio(file).audio.samples;
    for (int item = 0; item < std::ssize(plan.items) && samples.cols() == 2; ++item) {
        for (int condition = 0; condition < std::ssize(plan.conditions); ++condition) {
            const Signal stimulus = loadStimulus(plan, item, condition);
            if (samples.col(0) == samples.col(1) && samples.col(0).head(stimulus.size()) == stimulus) {
                return {item, condition};
            }
        }
    }
    return {-1, -1};
}

/// A row in webMUSHRA's layout. The score of a rating is the condition's index plus 1.
std::string formatWebMushraRow(TestKind kind, const std::string& trialId, const std::string& stimulusId,
                               int condition) {
    switch (kind) {
    case TestKind::Mushra:
        return std::format("trial_id,rating_stimulus,rating_score\n{},{},{}\n", trialId, stimulusId, condition + 1);
    case TestKind::Abx:
        return std::format("trial_id,choice_reference,choice_non_reference,choice_answer\n{},reference,{},correct\n",
                           trialId, stimulusId);
    case TestKind::Preference:
        return std::format("trial_id,stimuli_rating,stimuli\n{},first,{}\n", trialId, stimulusId);
    default:
        return std::format("trial_id,stimuli_rating1,stimuli_rating2,stimuli_rating3,stimuli\n{},{},1,1,{}\n", trialId,
                           condition + 1, stimulusId);
    }
}

} // namespace

class WebMushraTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void exportIsDualMonoWithReversibleOpaqueIds_data() {
        QTest::addColumn<int>("kindNumber");
        QTest::addColumn<int>("expectedStimulusCount");
        QTest::newRow("mushra") << +std::to_underlying(TestKind::Mushra) << 8;
        QTest::newRow("abx") << +std::to_underlying(TestKind::Abx) << 4;
        QTest::newRow("preference") << +std::to_underlying(TestKind::Preference) << 4;
        QTest::newRow("three-scale") << +std::to_underlying(TestKind::ThreeScale) << 6;
    }

    void exportIsDualMonoWithReversibleOpaqueIds() {
        QFETCH(const int, kindNumber);
        QFETCH(const int, expectedStimulusCount);
        const auto kind = static_cast<TestKind>(kindNumber);
        const TemporaryDirectory scratch;
        const TestPlan plan = buildExportableTest(kind, scratch / "test");
        exportForWebMushra(plan, scratch / "web");
        const std::string yaml = readFile(scratch / "web/configs" / (plan.id + ".yaml"), 1'000'000);
        for (const std::string& name : std::vector<std::string>{"secret", "anchor", "-01.wav", scratch.path()}) {
            QVERIFY2(!yaml.contains(name), name.c_str());
        }

        const YAML::Node pages = YAML::Load(yaml)["pages"];
        const YAML::Node gradedPages = pages[pages.size() - 2];
        QCOMPARE(gradedPages[0].as<std::string>(), "random");
        int stimulusCount = 0;
        for (std::size_t index = 1; index < gradedPages.size(); ++index) {
            const YAML::Node page = gradedPages[index];
            for (const auto& stimulus : page["stimuli"]) {
                const auto [item, condition] =
                    identifyStimulus(plan, scratch / "web" / stimulus.second.as<std::string>());
                QVERIFY(item >= 0);
                const std::string csv =
                    formatWebMushraRow(kind, page["id"].as<std::string>(), stimulus.first.as<std::string>(), condition);
                const ResponseRecord record =
                    analyzeResponses({parseResponses(csv)}, readTestPlan(plan.directory)).responses.records.at(0);
                QCOMPARE(kind == TestKind::Abx ? record.otherCondition : record.condition, plan.conditions[condition]);
                QCOMPARE(record.itemId(), plan.items[item].id);
                QVERIFY(std::ranges::contains(makeGradedTrials(plan), record.trial, &Trial::id));
                ++stimulusCount;
            }
        }
        QCOMPARE(stimulusCount, expectedStimulusCount);
    }

    void identifiersAreStableAcrossReleases() {
        // Exports in use depend on these values.
        const TestPlan plan = readTestPlan(getFixturePath("listening-0.1.1"));
        QCOMPARE(OpaqueIds(plan).makeConditionId(1), "sound-f588189be3be");
        QCOMPARE(OpaqueIds(plan).makeTrialId(makeGradedTrials(plan).at(1)), "item-ba458e52451f");
    }

    void importRestoresNamesAndReturnsWarnings() {
        const TemporaryDirectory scratch;
        const TestPlan plan = buildExportableTest(TestKind::Mushra, scratch / "test");
        const OpaqueIds opaqueIds(plan);
        const fs::path file = scratch / "mushra.csv";
        writeFile(file,
                  std::format("session_uuid,trial_id,rating_stimulus,rating_score,rating_time\nu,{},{},70,9\nu,it",
                              opaqueIds.makeTrialId(makeGradedTrials(plan).at(0)), opaqueIds.makeConditionId(1)),
                  IfExists::Fail);
        VERIFY_CONTAINS(serializeAnalysis(analyzeListeningFiles({&file, 1}))["notes"].dump(), "opaque identifiers");
        QCOMPARE(importResponses(plan, {&file, 1}),
                 std::vector<std::string>{"mushra.csv: row 3 is truncated, and is not counted."});
        QCOMPARE(readResponses(listResponseFiles(plan.answersDirectory()).at(0)).records.at(0).condition,
                 "secret's second");
        QCOMPARE(analyzeListeningFiles(std::array{plan.directory, file}).responses.records.size(), 1U);
    }
};

SUNDER_REGISTER_TEST(WebMushraTest)
#include "web_mushra_test.moc"
