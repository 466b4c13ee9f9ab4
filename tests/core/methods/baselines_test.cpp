#include "core/batch/separator.h"
#include "core/dsp/stft.h"
#include "core/io/model_file.h"
#include "core/model/presets.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <cmath>

using namespace sunder;
using namespace sunder::test;

class BaselinesTest : public QObject {
    Q_OBJECT

    static constexpr std::array classicalMethods{Method::SpectralSubtraction, Method::Wiener, Method::LogMmse};

    static ModelPtr makeModel(Method method, int windowSamples = 1024) {
        return Pipeline().train({}, {.method = method, .windowSamples = windowSamples});
    }

    static MixturePtr makeTestMixture(double seconds, double snrDb) {
        return mixAtSnr(*makeClip("speech", makeSyntheticSpeech(seconds, 1), 16000),
                        *makeClip("noise", makeSyntheticNoise(seconds, 2), 16000), snrDb);
    }

    static Matrix computeMask(Method method, const Signal& samples) {
        const ModelPtr model = makeModel(method);
        return makeMaskEstimator(*model, model->settings)
            ->estimateMask(computeMagnitudes(Stft(1024).forward(samples)), 0, Activations::Keep, {})
            .mask;
    }

    /// Gerkmann and Hendriks's algorithm 1 at its own hop of 16 ms, as one recursion over the whole recording.
    static Eigen::MatrixXd trackNoisePlainly(const Eigen::MatrixXd& power) {
        const double xi = std::pow(10, 1.5);
        Eigen::MatrixXd noise(power.rows(), power.cols());
        for (Index bin = 0; bin < power.rows(); ++bin) {
            double estimate = power.row(bin).head(5).mean();
            double smoothed = 0.5;
            for (Index t = 0; t < power.cols(); ++t) {
                double presence = 1 / (1 + (1 + xi) * std::exp(-power(bin, t) / estimate * xi / (1 + xi)));
                smoothed = 0.9 * smoothed + 0.1 * presence;
                presence = smoothed > 0.99 ? std::min(presence, 0.99) : presence;
                estimate = 0.8 * estimate + 0.2 * ((1 - presence) * power(bin, t) + presence * estimate);
                noise(bin, t) = estimate;
            }
        }
        return noise;
    }

    static Eigen::MatrixXd computePlainMask(Method method, const Signal& samples) {
        const Eigen::MatrixXd power = computeMagnitudes(Stft(1024).forward(samples)).cast<double>().cwiseAbs2();
        const Eigen::MatrixXd noise = trackNoisePlainly(power);
        Eigen::MatrixXd mask(power.rows(), power.cols());
        Eigen::VectorXd previous = Eigen::VectorXd::Ones(power.rows());
        for (Index t = 0; t < power.cols(); ++t) {
            const double snrDb = 10 * std::log10(power.col(t).sum() / noise.col(t).sum());
            const double alpha = snrDb < -5 ? 4.75 : snrDb > 20 ? 1 : 4 - snrDb * 3 / 20;
            for (Index bin = 0; bin < power.rows(); ++bin) {
                const double gamma = std::max(power(bin, t) / noise(bin, t), 1e-8);
                const double xi = std::max(0.98 * previous[bin] + 0.02 * std::max(gamma - 1, 0.0), std::pow(10, -2.5));
                double value = xi / (1 + xi);
                if (method == Method::LogMmse) {
                    value *= std::exp(-0.5 * std::expint(-std::min(value * gamma, 50.0)));
                } else if (method == Method::SpectralSubtraction) {
                    value = std::sqrt(std::max(1 - alpha / gamma, 0.01 / gamma));
                }
                previous[bin] = value * value * gamma;
                mask(bin, t) = std::min(value, 1.0);
            }
        }
        return mask;
    }

private Q_SLOTS:
    void masksMatchPlainLoops() {
        const Signal samples = makeTestMixture(3, 5)->samples;
        for (const Method method : classicalMethods) {
            const Eigen::MatrixXd error =
                computeMask(method, samples).cast<double>() - computePlainMask(method, samples);
            QCOMPARE_LT(error.cwiseAbs().mean(), 1e-5);
            QCOMPARE_LT(error.cwiseAbs().maxCoeff(), 5e-3);
        }
    }

    void segmentRestartsApproximateOneRecursion() {
        const Signal samples = makeTestMixture(20, 5)->samples;
        const Eigen::MatrixXd error =
            computeMask(Method::Wiener, samples).cast<double>() - computePlainMask(Method::Wiener, samples);
        QCOMPARE_LT(error.cwiseAbs().mean(), 1e-3);
    }

    void masksAreIndependentOfLevel() {
        const Signal samples = makeTestMixture(2, 5)->samples;
        for (const Method method : classicalMethods) {
            for (const float gain : {0x1p-60F, 0x1p60F}) {
                QCOMPARE_LT((computeMask(method, gain * samples) - computeMask(method, samples)).cwiseAbs().maxCoeff(),
                            5e-3F);
            }
        }
    }

    void noiseAfterDigitalSilenceIsAttenuated() {
        Signal samples = makeSyntheticNoise(4, 3);
        samples.head(16000).setZero();
        samples.segment(32000, 24000).setZero();
        for (const Method method : classicalMethods) {
            const Matrix mask = computeMask(method, samples);
            QVERIFY(mask.allFinite() && mask.minCoeff() >= 0 && mask.maxCoeff() <= 1);
            QCOMPARE_LT(mask.middleCols(70, 50).mean(), 0.25F);
            QCOMPARE_LT(mask.rightCols(25).mean(), 0.25F);
            QVERIFY(computeMask(method, Signal::Zero(100)).allFinite());
        }
    }

    void streamIsIndependentOfBlockSize() {
        const Signal samples = makeTestMixture(31, 0)->samples;
        const ModelPtr model = makeModel(Method::LogMmse);
        const Separator separator({model, model->settings});
        const Matrix whole = separator.separate(Audio{16000, samples}).speech;
        Index readCount = 0;
        std::vector<float> streamed;
        const auto read = [&](Index count) -> Matrix {
            count = std::min(count, samples.size() - readCount);
            return samples.segment(std::exchange(readCount, readCount + count), count);
        };
        separator.separate(
            {16000, 1, read, [&](const Stems& stems) { streamed.append_range(stems.speech.col(0)); }, 41'003});
        QVERIFY(std::ranges::equal(streamed, whole.col(0)));
    }

    void oraclesFollowTheirDefinitions() {
        const MixtureSpectraPtr spectra = analyzeMixture(makeTestMixture(1, 0), 512);
        const Eigen::ArrayXXd S = Stft(512).forward(*spectra->mixture->speech).cwiseAbs2().cast<double>();
        const Eigen::ArrayXXd N = Stft(512).forward(*spectra->mixture->noise).cwiseAbs2().cast<double>();
        const auto computeError = [&](Method method, const Eigen::ArrayXXd& expected) {
            const ModelPtr model = makeModel(method, 512);
            const auto estimator = makeMaskEstimator(*model, model->settings);
            return (estimateMixtureMask(*estimator, *spectra, Activations::Keep).mask.cast<double>().array() - expected)
                .abs()
                .mean();
        };
        QCOMPARE_LT(computeError(Method::OracleIrm, (S / (S + N)).sqrt()), 1e-4);
        QCOMPARE_LT(computeError(Method::OracleIbm, (S > N).cast<double>()), 1e-4);
    }

    void oracleNeedsTheReference() {
        const ModelPtr model = makeModel(Method::OracleIrm);
        VERIFY_CONTAINS(captureErrorMessage([&] { const Separator separator({model, model->settings}); }),
                        "clean reference");
        Request request{.inputs = {.mixture = AudioFileRef{"noisy.wav"}}, .settings = model->settings};
        QVERIFY(request.hasModelInputs() && !request.canSeparate());
        request.inputs.testSpeech = {"clean.wav"};
        QVERIFY(request.canSeparate());
    }

    void modelWithoutDictionariesRoundTrips() {
        const TemporaryDirectory directory;
        const ModelPtr model =
            Pipeline().train({}, {.method = Method::Wiener, .methodParameters = {{"snr_floor", -12}}});
        saveModel(*model, directory / "wiener.npz", IfExists::Fail);
        const Model loaded = loadModel(directory / "wiener.npz");
        QVERIFY(loaded.settings == model->settings);
        QCOMPARE(loaded.getBasisLayout().getBasisCount(), 0);
    }

    void sparseMethodStartsWithSparsity() {
        QCOMPARE(selectMethod(getPaperSettings(), Method::Sparse).sparsity, 2);
        QCOMPARE(applyPaperPreset({.method = Method::Sparse}).sparsity, 2);
        QCOMPARE(selectMethod({.sparsity = 7}, Method::Sparse).sparsity, 7);
        QCOMPARE(selectMethod(getPaperSettings(), Method::Standard).sparsity, 0);
    }
};

SUNDER_REGISTER_TEST(BaselinesTest)
#include "baselines_test.moc"
