#include "core/features/project/noise_analysis.h"

#include "core/features/project/segments.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;

class NoiseAnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void analysisUsesUnlimitedStemsAndFileTime() {
        // One second of speech, then three of noise alone. The energies are 16000 and 640.
        Separation unlimited;
        unlimited.speech.samples = Signal::Zero(64000);
        unlimited.speech.samples.head(16000).setOnes();
        unlimited.noise.samples = Signal::Constant(64000, 0.1F);
        Mixture mixture;
        mixture.rateHz = 16000;
        Snapshot result;
        QVERIFY(!analyzeNoise(result).snrDb);
        result.request.inputs.mixture = AudioFileRef{"memo.wav", TimeRange{100, 104}};
        result.spectra = std::make_shared<const MixtureSpectra>(
            MixtureSpectra{.mixture = std::make_shared<const Mixture>(std::move(mixture))});
        result.separation = std::make_shared<const Separation>();
        result.unlimitedSeparation = std::make_shared<const Separation>(std::move(unlimited));

        const NoiseAnalysis analysis = analyzeNoise(result);
        VERIFY_NEAR(analysis.snrDb.value(), 13.979, 0.01);
        QCOMPARE(analysis.pauses.size(), 1U);
        VERIFY_NEAR(analysis.pauses.front().startSeconds, 101.25, 0.25);
        QCOMPARE(analysis.pauses.front().endSeconds, 104.0);
    }

    void improvementNeedsValidationLossBelowStepZero() {
        Model model;
        QVERIFY(!isImprovedByAdaptation(model));
        model.refinement = {{0, 2, 2}, {20, 1, 2}, {40, 0.5, 2.5}};
        QVERIFY(!isImprovedByAdaptation(model));
        model.refinement[1].validation = 1.9;
        QVERIFY(isImprovedByAdaptation(model));
    }

    void timeRangesMustTotalOneSecond() {
        std::vector<AudioFileRef> sources =
            makeTimeRangeSources("memo.wav", std::vector<TimeRange>{{0, 0.4}, {2, 2.5}});
        QVERIFY(!mayHaveTrainingDuration(sources));
        sources.back().range->endSeconds = 2.6;
        QVERIFY(mayHaveTrainingDuration(sources));
        QVERIFY(mayHaveTrainingDuration(std::vector(1, AudioFileRef{"fan.wav"})));
    }
};

SUNDER_REGISTER_TEST(NoiseAnalysisTest)
#include "noise_analysis_test.moc"
