#include "core/batch/block_length.h"
#include "core/batch/separator.h"
#include "core/dsp/stft.h"
#include "core/io/built_in_model.h"
#include "core/model/attenuation_limit.h"
#include "core/model/parameters.h"
#include "core/separation/block_separator.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

namespace {

Separator makeBuiltInSeparator(double maxAttenuationDb, HighBand highBand = HighBand::Follow) {
    SeparatorConfig config{.model = loadBuiltInModel(), .settings = loadBuiltInModel()->settings, .highBand = highBand};
    getParameter(maxAttenuationKey).set(config.settings, maxAttenuationDb);
    return Separator(std::move(config));
}

/// Speech and white noise at 48 kHz.
Audio makeFullBandMixture(double seconds, float snrDb) {
    // The synthetic harmonics end at 3.3 kHz. Rectification continues them with a falling spectrum.
    const Signal harmonics = makeSyntheticSpeech(seconds, 1, 48000);
    const Signal speech = harmonics + 0.5F * harmonics.cwiseAbs();
    const Signal noise = makeRandomMatrix(speech.size(), 1, 2).array() - 0.6F;
    return {48000, speech + noise.normalized() * speech.norm() * std::pow(10.0F, -snrDb / 20)};
}

/// The gain from `input` to `output`, both at 48 kHz, in the 1 kHz above `lowHz`.
double measureBandGainDb(const Signal& input, const Signal& output, int lowHz) {
    constexpr int binHz = 50;
    const Stft stft(48000 / binHz);
    const auto measureNorm = [&](const Signal& signal) {
        return stft.forward(signal).middleRows(lowHz / binHz, 1000 / binHz).norm();
    };
    return 20 * std::log10(measureNorm(output) / measureNorm(input));
}

/// Its mask is 1 below 5 kHz of 8 kHz, and 0.1 above.
class LowPassMaskEstimator : public MaskEstimator {
public:
    [[nodiscard]] int getContextFrameCount() const override { return 0; }
    [[nodiscard]] Matrix computeMask(const Matrix&, const Matrix&, const TaskContext&) const override { return {}; }
    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index, Activations, const TaskContext&) const override {
        Matrix mask = Matrix::Constant(V.rows(), V.cols(), 0.1F);
        mask.topRows(V.rows() * 5 / 8).setOnes();
        return {.mask = mask};
    }
};

} // namespace

class BuiltInSeparationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void bandEdgeRuleContinuesTheMask() {
        const LowPassMaskEstimator estimator;
        const auto computeMeanGain = [&](HighBandRule rule) {
            BlockSeparator separator(estimator, {.stft = {1024, 16000}, .inputRateHz = 48000, .highBandRule = rule});
            return separator.push(makeSyntheticNoise(1, 1), true, {}).highBandGains.mean();
        };
        VERIFY_NEAR(computeMeanGain(HighBandRule::BandEdge), 0.1, 1e-5);
        QCOMPARE_GT(computeMeanGain(HighBandRule::TopOctave), 0.4F);
    }

    void spectrumHasNoStepAtTheModelsNyquistFrequency() {
        for (const float snrDb : {0.0F, 15.0F}) {
            const Audio mixture = makeFullBandMixture(5, snrDb);
            const Signal speech = makeBuiltInSeparator(unlimitedAttenuationDb).separate(mixture).speech;
            const double gainAboveDb = measureBandGainDb(mixture.samples, speech, 8000);
            VERIFY_NEAR(measureBandGainDb(mixture.samples, speech, 7000), gainAboveDb, 3);
            // Below the crossfade, which starts at 7.3 kHz.
            VERIFY_NEAR(measureBandGainDb(mixture.samples, speech, 6300), gainAboveDb, 3);
        }
    }

    void attenuationLimitCoversTheHighBand() {
        const Audio mixture = makeFullBandMixture(2, 5);
        for (const HighBand highBand : {HighBand::Follow, HighBand::Noise}) {
            const Stems unlimited = makeBuiltInSeparator(unlimitedAttenuationDb, highBand).separate(mixture);
            const Matrix limited = makeBuiltInSeparator(20, highBand).separate(mixture).speech;
            QCOMPARE_LT((limited - unlimited.speech - 0.1F * unlimited.noise).norm(), 1e-4F * limited.norm());
        }
    }

    void resultDoesNotDependOnTheBlockLength() {
        const Separator separator = makeBuiltInSeparator(unlimitedAttenuationDb);
        const Audio mixture = makeFullBandMixture(14, 5);
        Matrix speech(mixture.length(), 1);
        Index readCount = 0;
        Index writtenCount = 0;
        const auto read = [&](Index count) -> Matrix {
            count = std::min(count, mixture.length() - readCount);
            return mixture.samples.middleRows(std::exchange(readCount, readCount + count), count);
        };
        const auto write = [&](const Stems& stems) {
            speech.middleRows(writtenCount, stems.speech.rows()) = stems.speech;
            writtenCount += stems.speech.rows();
        };
        separator.separate({mixture.rateHz, 1, read, write, 100'001});
        QCOMPARE(writtenCount, mixture.length());
        QVERIFY(speech == separator.separate(mixture).speech);
    }

    void contextCostsUnderTwelvePercent() {
        const StftConfig stft{1024, 16000};
        const int contextFrameCount =
            makeMaskEstimator(*loadBuiltInModel(), loadBuiltInModel()->settings)->getContextFrameCount();
        for (const int rateHz : {8000, 16000, 48000}) {
            for (const int channelCount : {1, 2, 5}) {
                const Index length = computeBlockLength(stft, rateHz, channelCount, contextFrameCount);
                const double frameCount = static_cast<double>(length) / rateHz * 16000 / 256;
                QCOMPARE_LT((2 * contextFrameCount + 3) / frameCount, 0.12);
            }
        }
    }

    void blockLengthIsBounded() {
        QCOMPARE(computeBlockLength({512, 16000}, 16000, 1, 0), 1 << 19);
        QCOMPARE_LE(64 * computeBlockLength({1024, 16000}, 768'000, 64, 250), 3 << 23);
        QCOMPARE_LE(computeBlockLength({1024, 16000}, 16000, 1, 1'000'000), 1 << 23);
    }
};

SUNDER_REGISTER_TEST(BuiltInSeparationTest)
#include "built_in_separation_test.moc"
