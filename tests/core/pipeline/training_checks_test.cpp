#include "core/audio/audio_file.h"
#include "core/features/demo/demo.h"
#include "core/pipeline/training_checks.h"
#include "core/pipeline/tuning.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class TrainingChecksTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    [[nodiscard]] AudioFileRef writeInput(const std::string& name, const Signal& samples) const {
        writeAudio(directory_ / name, {16000, samples}, IfExists::Replace);
        return {directory_ / name};
    }

    [[nodiscard]] Request makeRequest() const {
        return {.inputs = {.speech = {writeInput("speech.wav", makeSyntheticSpeech(4, 1))},
                           .noise = {writeInput("noise.wav", makeSyntheticNoise(4, 2))},
                           .testSpeech = writeInput("test-speech.wav", makeSyntheticSpeech(1, 3)),
                           .testNoise = writeInput("test-noise.wav", makeSyntheticNoise(1, 4))},
                .settings = {.rank = 4, .iterations = 3}};
    }

    static std::string getWarnings(const Request& request) {
        return {std::from_range, Pipeline().run(request)->warnings | std::views::join};
    }

private Q_SLOTS:
    void shortAudioIsRejectedEvenIfPaddedWithSilence() const {
        Request request = makeRequest();
        Signal padded = Signal::Zero(80000);
        padded.head(8000) = makeSyntheticNoise(0.5, 1);
        request.inputs.noise = {writeInput("padded.wav", padded)};
        VERIFY_CONTAINS(captureErrorMessage([&] { Pipeline().run(request); }),
                        "padded.wav: the training noise is too short: it has 0.50 s");
        request.inputs.noise.push_back(writeInput("more.wav", makeSyntheticNoise(0.5, 2)));
        QCOMPARE(captureErrorMessage([&] { Pipeline().run(request); }), "no error");
        request.inputs.speech.front().range = {0, 0.9};
        VERIFY_CONTAINS(captureErrorMessage([&] { Pipeline().run(request); }), "the training speech is too short");
    }

    void speechInTheNoiseIsReportedWithItsTime() const {
        Request request = makeRequest();
        QCOMPARE(getWarnings(request), "");
        Signal noise = 0.3F * makeSyntheticNoise(10, 5);
        noise.segment(96000, 64000) +=
            Pipeline().loadClip(makeDemoRequest().inputs.speech.front(), 16000)->samples.head(64000);
        request.inputs.noise = {{writeInput("memo.wav", noise).path, TimeRange{2, 10}}};
        const std::string warning = getWarnings(request);
        const std::string prefix = "memo.wav: the training noise seems to hold speech at ";
        QVERIFY2(warning.starts_with(prefix), warning.c_str());
        VERIFY_NEAR(std::stod(warning.substr(prefix.size())), 7.5, 1.5);
        request.inputs.noise.front().range = {0, 5.9};
        QCOMPARE(getWarnings(request), "");
    }

    void testAudioThatIsAlsoTrainingAudioIsReported() const {
        Request request = makeRequest();
        request.inputs.testSpeech = writeInput("copy.wav", 0.5F * makeSyntheticSpeech(4, 1).segment(9000, 20000));
        VERIFY_CONTAINS(getWarnings(request), "copy.wav: this test audio is also training audio (in speech.wav)");

        request = makeRequest();
        request.inputs.noise.front().range = {0, 2};
        request.inputs.testNoise = {directory_ / "noise.wav", TimeRange{1.8, 4}};
        VERIFY_CONTAINS(getWarnings(request), "also training audio (in noise.wav)");
        request.inputs.testNoise->range = {2, 4};
        QCOMPARE(getWarnings(request), "");

        // A mixture without a reference has no scores to inflate, so it may overlap the training noise.
        request.inputs = {.speech = request.inputs.speech,
                          .noise = request.inputs.noise,
                          .mixture = AudioFileRef{directory_ / "noise.wav"}};
        QCOMPARE(getWarnings(request), "");
    }

    void tuningChoosesBySiSdrAndReportsADegradation() const {
        const auto makeScores = [](double sdr, double siSdr) { return Scores{.sdr = sdr, .siSdr = siSdr}; };
        Sweep result{.points = {{.scores = makeScores(9, 1)}, {.scores = makeScores(5, 4)}},
                     .unprocessed = makeScores(0, 0)};
        QCOMPARE(&result.findBestPoint(), &result.points[1]);
        const Metric& siSdr = findMetric(&Scores::siSdr);
        QVERIFY(!result.findDegradationWarning(result.findBestPoint(), siSdr));
        result.unprocessed = makeScores(0, 20);
        VERIFY_CONTAINS(result.findDegradationWarning(result.findBestPoint(), siSdr).value(),
                        "SI-SDR is 4.00, against 20.00");
    }
};

SUNDER_REGISTER_TEST(TrainingChecksTest)
#include "training_checks_test.moc"
