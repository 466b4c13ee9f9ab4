#include "core/audio/audio_file.h"
#include "core/audio/loudness.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/test_builder.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <nlohmann/json.hpp>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ListeningBuilderTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory inputDirectory_;
    const Signal speech_ = makeSyntheticSpeech(1.5, 1);
    TestPlan plan_;

    static StimulusSource makeSource(const Signal& reference, const std::vector<Signal>& systems, int rateHz = 16000) {
        return {.systems = std::vector<std::string>(systems.size(), "Reference"),
                .rateHz = rateHz,
                .hasReference = true,
                .utteranceCount = 1,
                .loadOutputs = [=](int, const TaskContext&) { return SystemOutputs{"talk", reference, systems, {}}; }};
    }

    static std::string joinLines(const std::vector<std::string>& lines) {
        return {std::from_range, lines | std::views::join_with('\n')};
    }

private Q_SLOTS:
    void initTestCase() {
        plan_ = buildListeningTest(makeSource(speech_, {speech_, 0.5F * speech_}), {}, inputDirectory_ / "test");
    }

    void peakLimitAttenuatesAllStimuliOfItem() {
        const TemporaryDirectory scratch;
        Signal impulsive = speech_;
        impulsive[100] = 1000 * speech_.maxCoeff();
        const TestPlan plan =
            buildListeningTest(makeSource(speech_, {impulsive, Signal::Zero(speech_.size())}), {}, scratch / "t");
        const AudioLevel level = measureLevel(loadStimulus(plan, 0, 0), 16000);
        VERIFY_NEAR(level.peak, matchedPeakCeiling, 1e-4);
        VERIFY_NEAR(*measureLevel(loadStimulus(plan, 0, 2), 16000).lufs, *level.lufs, 0.01);
        VERIFY_CONTAINS(joinLines(plan.notes), "so that none clips");
        VERIFY_CONTAINS(joinLines(plan.notes), "Reference (3) is silent");
    }

    void protocolDeviationsAreAllowedAndListed() {
        const TemporaryDirectory scratch;
        const TestPlan plan =
            buildListeningTest(makeSource(speech_, {0.5F * speech_}, 8000),
                               {.training = false, .equalLoudness = false, .excerptSeconds = 2}, scratch / "t");
        QCOMPARE(plan.items.size(), 2U);
        QCOMPARE(plan.items[1].seconds, 1.5);
        VERIFY_NEAR(loadStimulus(plan, 1, 0).norm() / loadStimulus(plan, 1, 1).norm(), 0.5, 1e-4);
        for (const char* deviation : {"no 7 kHz anchor", "no training", "not matched"}) {
            VERIFY_CONTAINS(joinLines(plan.listProtocolDeviations()), deviation);
        }
    }

    void failedBuildCreatesNoFiles() {
        const TemporaryDirectory scratch;
        const auto getBuildError = [&](const StimulusSource& source, const TestOptions& options) {
            return captureErrorMessage([&] { buildListeningTest(source, options, scratch / "t"); });
        };
        VERIFY_CONTAINS(getBuildError(makeSource(speech_, {speech_.head(100)}), {}), "too short");
        VERIFY_CONTAINS(getBuildError(makeSource(0 * speech_, {speech_}), {}), "silent");
        VERIFY_CONTAINS(getBuildError(makeSource(speech_, {speech_, speech_, speech_}), {.kind = TestKind::Abx}),
                        "two systems");
        writeSignal(inputDirectory_ / "system/one.wav", speech_);
        VERIFY_CONTAINS(getBuildError(makeFileStimulusSource({}, {{.path = inputDirectory_ / "system"}}), {}),
                        "needs the clean speech");
        QVERIFY(fs::is_empty(scratch.path()));
        VERIFY_CONTAINS(
            captureErrorMessage([&] { buildListeningTest(makeSource(speech_, {speech_}), {}, plan_.directory); }),
            "already exists");
    }

    void modifiedStimulusOrPlanIsRejected() {
        const TemporaryDirectory scratch;
        fs::copy(plan_.directory, scratch / "t", fs::copy_options::recursive);
        writeAudio(scratch / "t" / TestPlan::makeStimulusPath(0, 1), {16000, speech_}, IfExists::Replace);
        VERIFY_CONTAINS(captureErrorMessage([&] { loadStimulus(readTestPlan(scratch / "t"), 0, 1); }), "has changed");
        const auto getParseError = [&](const char* key, const nlohmann::json& value) {
            auto json = nlohmann::json::parse(serializeTestPlan(plan_));
            json[key] = value;
            return captureErrorMessage([&] { parseTestPlan(json.dump()); });
        };
        VERIFY_CONTAINS(getParseError("version", 3), "newer");
        VERIFY_CONTAINS(getParseError("conditions", {"a"}), "damaged");
        VERIFY_CONTAINS(getParseError("id", "../x"), "damaged");
        VERIFY_CONTAINS(getParseError("items", 3), "damaged");
    }
};

SUNDER_REGISTER_TEST(ListeningBuilderTest)
#include "listening_builder_test.moc"
