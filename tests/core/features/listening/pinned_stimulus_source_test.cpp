#include "core/features/listening/report.h"
#include "core/features/listening/test_builder.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <ranges>

using namespace sunder;
using namespace sunder::test;

class PinnedStimulusSourceTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory scratch_;
    Pipeline pipeline_;
    Request request_; ///< Standard, on a test set of u0, u1 and u2
    int testCount_ = 0;

    TestPlan buildFromPins(const PinnedSourceOptions& pinned) {
        return buildListeningTest(makePinnedStimulusSource(pipeline_, pinned), {},
                                  scratch_ / std::to_string(testCount_++));
    }

    [[nodiscard]] PinnedSystem makeMethodPin(const std::string& name, Method method) const {
        Request request = request_;
        request.settings.method = method;
        return {name, request};
    }

    static std::string joinNotes(const TestPlan& plan) {
        return {std::from_range, plan.notes | std::views::join_with('\n')};
    }

private Q_SLOTS:
    void initTestCase() {
        writeSignal(scratch_ / "talk.wav", makeSyntheticSpeech(2, 8));
        writeSignal(scratch_ / "hum.wav", makeSyntheticNoise(2, 9));
        writeSignal(scratch_ / "fan.wav", makeSyntheticNoise(2, 7));
        request_ = {.inputs = {.speech = {{scratch_ / "talk.wav"}},
                               .noise = {{scratch_ / "hum.wav"}},
                               .testNoise = AudioFileRef{scratch_ / "fan.wav"}},
                    .settings = {.rank = 4, .iterations = 5, .separationIterations = 5}};
        request_.settings.snrDb = 5;
        for (const int index : {0, 1, 2}) {
            const std::string name = "u" + std::to_string(index) + ".wav";
            const Signal speech = makeSyntheticSpeech(1, index + 1);
            writeSignal(scratch_ / "clean" / name, speech);
            writeSignal(scratch_ / (index == 1 ? "unused" : "rival") / name, speech);
            request_.inputs.testItems.push_back({.testSpeech = AudioFileRef{scratch_ / "clean" / name}});
        }
        request_.inputs.showTestItem(request_.inputs.testItems.front());
    }

    void methodsAndCommandsApplyToWholeTestSet() {
        const ExternalSystem command{.name = "copy", .command = "cp {input} {output}"};
        const PinnedSourceOptions pinned{
            .pins = {makeMethodPin("nmf", Method::Standard), makeMethodPin("wiener", Method::Wiener),
                     makeMethodPin("irm", Method::OracleIrm), makeExternalSystemPin(request_, command)}};
        VERIFY_CONTAINS(captureErrorMessage([&] { buildFromPins(pinned); }), "has not been confirmed");
        pipeline_.systemRunner().confirmCommand(command.command);
        const TestPlan plan = readTestPlan(buildFromPins(pinned).directory);
        QCOMPARE(plan.items.size(), 3U);
        for (const ListeningItem& item : plan.items) {
            VERIFY_NEAR(item.stimuli.at(3).sdr, item.stimuli.at(4).sdr, 0.01); // the copy and the mixture
            QVERIFY(item.stimuli.at(2).sdr > item.stimuli.at(4).sdr + 1);
        }
        const ListeningSetup setup = describeListeningSetup(plan);
        QCOMPARE(setup.noise, "fan.wav");
        QCOMPARE(setup.snr, "5.0 dB");
        QCOMPARE(setup.loudness, "-26.0 LUFS; matched between conditions");
        QCOMPARE(setup.trainingData.at(0).second, "speech: 1 file (talk.wav); noise: 1 file (hum.wav)");
        QCOMPARE(setup.trainingData.at(1).second, "none");
        VERIFY_CONTAINS(setup.trainingData.at(2).second, "oracle");
    }

    void failingItemIsLeftOutWithItsCause() {
        const TestPlan plan =
            buildFromPins({.pins = {makeExternalSystemPin(request_, {.name = "rival", .path = scratch_ / "rival"})}});
        QCOMPARE(plan.items.size(), 2U);
        VERIFY_CONTAINS(joinNotes(plan), "u1 is left out. rival failed: ");
        QVERIFY(!joinNotes(plan).contains(scratch_.path().string()));

        const ExternalSystem failing{.name = "broken", .command = "sh -c 'echo no model >&2; exit 3' {input} {output}"};
        pipeline_.systemRunner().confirmCommand(failing.command);
        const std::string message =
            captureErrorMessage([&] { buildFromPins({.pins = {makeExternalSystemPin(request_, failing)}}); });
        VERIFY_CONTAINS(std::string(message), "The test has no items. u0 is left out. broken failed");
        VERIFY_CONTAINS(std::string(message), "no model");
    }

    void finishedOutputsApplyOnlyToTheirOwnMixtures() {
        const TestPlan filePlan = buildFromPins(
            {.pins = {makeExternalSystemPin(request_, {.name = "file", .path = scratch_ / "rival/u0.wav"})}});
        QCOMPARE(filePlan.items.size(), 1U);
        VERIFY_CONTAINS(joinNotes(filePlan), "the output for another mixture");
        PinnedSystem otherSnr = makeMethodPin("wiener", Method::Wiener);
        otherSnr.request.settings.snrDb = 0;
        const TestPlan directoryPlan = buildFromPins(
            {.pins = {makeExternalSystemPin(request_, {.name = "clean", .path = scratch_ / "clean"}), otherSnr}});
        QCOMPARE(describeListeningSetup(directoryPlan).snr, "5.0 dB");
        VERIFY_CONTAINS(joinNotes(directoryPlan), "another noise or SNR");
    }

    void largeTestSetIsSampled() {
        const TestPlan plan =
            buildFromPins({.pins = {makeMethodPin("wiener", Method::Wiener)}, .maxUtteranceCount = 2});
        QCOMPARE(plan.items.size(), 2U);
        VERIFY_CONTAINS(joinNotes(plan), "2 of the 3 mixtures");
    }

    void pretrainedPinStatesItsAdaptation() {
        PinnedSystem adapted = makeMethodPin("Adapted", Method::Universal);
        adapted.request.settings.methodParameters.set("adaptation_steps", 1);
        PinnedSystem builtIn = makeMethodPin("Built-in", Method::Universal);
        builtIn.request.inputs.noise.clear();
        const StimulusSource source = makePinnedStimulusSource(pipeline_, {.pins = {builtIn, adapted}});
        QCOMPARE(source.trainingData.at(0), "Sunder's built-in model");
        VERIFY_CONTAINS(source.trainingData.at(1), "Sunder's built-in model, adapted to speech: 1 file (talk.wav)");
    }
};

SUNDER_REGISTER_TEST(PinnedStimulusSourceTest)
#include "pinned_stimulus_source_test.moc"
