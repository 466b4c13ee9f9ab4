#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dsp/stft.h"
#include "core/nmf/factorization.h"
#include "core/nmf/tiles.h"
#include "core/nmf/training.h"
#include "tests/support/plain_nmf.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>

using namespace sunder;
using namespace sunder::test;

namespace {

constexpr int testRank = 5;
constexpr int testIterationCount = 6;
constexpr std::uint32_t testSeed = 7;

/// A double-precision reference implementation for one dictionary. It shares only the random initialization with the
/// engine.
struct ReferenceTrainer {
    ReferenceTrainer(const Matrix& self, const Matrix& other, Source source)
        : V(self.cast<double>() / self.mean()), otherV(other.cast<double>() / other.mean()), W(self.rows(), testRank) {
        const Random random = Random(testSeed).fork(static_cast<std::uint64_t>(source));
        Random generator = random.fork(0);
        for (double& value : W.reshaped<Eigen::RowMajor>()) {
            value = 1 - generator.nextUniform();
        }
        W.colwise().normalize();
        H = makeInitialActivations(V.cols(), random.fork(1));
        C = makeInitialActivations(otherV.cols(), random.fork(2));
    }

    static plain::DoubleMatrix makeInitialActivations(Index frames, const Random& random) {
        Matrix H(testRank, frames);
        OwnedTile tile(testRank);
        for (Index index = 0; index < countTiles(frames); ++index) {
            initializeActivations(tile.data(), testRank, index * tileFrames, random);
            tile.write(H, index);
        }
        return H.cast<double>();
    }

    void runIteration(double lambda, double sparsity, const plain::DoubleMatrix& penalty) {
        H = plain::updateActivations(V, W, H, sparsity);
        C = plain::updateActivations(otherV, W, C, sparsity);
        errors = {plain::computeDivergence(V, plain::multiplyMatrices(W, H)) / V.sum(),
                  plain::computeDivergence(otherV, plain::multiplyMatrices(W, C)) / otherV.sum()};
        const double gamma = lambda * V.sum() / otherV.sum();
        const plain::DoubleMatrix numerator =
            plain::multiplyRatioByH(V, W, H) + gamma * plain::multiplyOnesByH(W.rows(), C);
        const plain::DoubleMatrix denominator =
            plain::multiplyOnesByH(W.rows(), H) + gamma * plain::multiplyRatioByH(otherV, W, C) + penalty;
        for (Index k = 0; k < testRank; ++k) {
            const double denominatorProjection = sparsity > 0 ? denominator.col(k).dot(W.col(k)) : 0;
            const double numeratorProjection = sparsity > 0 ? numerator.col(k).dot(W.col(k)) : 0;
            for (Index b = 0; b < W.rows(); ++b) {
                W(b, k) *= (numerator(b, k) + W(b, k) * denominatorProjection) /
                           (denominator(b, k) + W(b, k) * numeratorProjection);
            }
            const double norm = W.col(k).norm();
            W.col(k) /= norm;
            H.row(k) *= sparsity > 0 ? 1 : norm;
            C.row(k) *= sparsity > 0 ? 1 : norm;
        }
    }

    plain::DoubleMatrix V, otherV, W, H, C;
    ReconstructionErrors errors;
};

TrainingRun makeTestTrainingRun(double sparsity = 0) {
    return {.options = {.rank = testRank, .iterations = testIterationCount, .sparsity = sparsity, .seed = testSeed}};
}

Matrix computeTrainingSpectrogram(const Signal& signal) {
    return computeMagnitudes(Stft(128).forward(signal));
}

} // namespace

class TrainingTest : public QObject {
    Q_OBJECT

    // 700 frames span several chunks of tiles, and the last tile is partial.
    const Matrix speech_ = makeRandomMatrix(11, 700, 1).array().cube();
    const Matrix noise_ = 30 * makeRandomMatrix(11, 50, 2);

private Q_SLOTS:
    void creMatchesReference_data() {
        QTest::addColumn<double>("lambda");
        QTest::addColumn<double>("sparsity");
        QTest::newRow("standard") << 0.0 << 0.0;
        QTest::newRow("cre") << 0.6 << 0.0;
        QTest::newRow("sparse standard") << 0.0 << 2.0;
        QTest::newRow("sparse cre") << 0.6 << 2.0;
    }

    void creMatchesReference() const {
        QFETCH(double, lambda);
        QFETCH(double, sparsity);
        const TrainedDictionary trained = trainCre({TiledSpectrogram(speech_), TiledSpectrogram(noise_)},
                                                   Source::Speech, lambda, makeTestTrainingRun(sparsity));
        ReferenceTrainer expected(speech_, noise_, Source::Speech);
        for (int i = 0; i < testIterationCount; ++i) {
            expected.runIteration(lambda, sparsity, plain::DoubleMatrix::Zero(11, testRank));
            VERIFY_NEAR(trained.history[i].selfError / expected.errors.selfError, 1, 1e-4);
            if (lambda > 0) {
                VERIFY_NEAR(trained.history[i].crossError / expected.errors.crossError, 1, 1e-4);
            }
        }
        VERIFY_NEAR(plain::computeMaxRelativeError(trained.bases, expected.W), 0, 1e-4);
        // With lambda = 0, the cross error is estimated from a subset of the frames, so the tolerance is larger.
        VERIFY_NEAR(trained.history.back().crossError / expected.errors.crossError, 1, 0.1);
    }

    void orthoMatchesReference() const {
        constexpr double mu = 3;
        const auto trained =
            trainOrtho({TiledSpectrogram(speech_), TiledSpectrogram(noise_)}, mu, makeTestTrainingRun());
        ReferenceTrainer speech(speech_, noise_, Source::Speech);
        ReferenceTrainer noise(noise_, speech_, Source::Noise);
        for (int i = 0; i < testIterationCount; ++i) {
            const plain::DoubleMatrix ones = plain::DoubleMatrix::Ones(testRank, testRank) * mu / (testRank * testRank);
            const plain::DoubleMatrix noisePenalty = noise.V.sum() * plain::multiplyMatrices(speech.W, ones);
            speech.runIteration(0, 0, speech.V.sum() * plain::multiplyMatrices(noise.W, ones));
            noise.runIteration(0, 0, noisePenalty);
        }
        VERIFY_NEAR(plain::computeMaxRelativeError(trained[0].bases, speech.W), 0, 1e-4);
        VERIFY_NEAR(plain::computeMaxRelativeError(trained[1].bases, noise.W), 0, 1e-4);
    }

    void miniBatchSolverMatchesReference() const {
        const Matrix V = makeRandomMatrix(11, 1024, 4).array().cube();
        TrainingRun run = makeTestTrainingRun();
        run.options.solver = Solver::MiniBatch;
        ReferenceTrainer reference(V, noise_, Source::Speech);
        for (int step = 0; step < 2 * testIterationCount; ++step) {
            const plain::DoubleMatrix batch = reference.V.middleCols(step % 2 * 512, 512);
            const plain::DoubleMatrix H =
                plain::updateActivations(batch, reference.W, reference.H.middleCols(step % 2 * 512, 512));
            reference.H.middleCols(step % 2 * 512, 512) = H;
            reference.W.array() *=
                plain::multiplyRatioByH(batch, reference.W, H).array() / plain::multiplyOnesByH(11, H).array();
            reference.H = reference.W.colwise().norm().asDiagonal() * reference.H;
            reference.W.colwise().normalize();
        }
        const Matrix bases = trainCre({TiledSpectrogram(V), TiledSpectrogram(noise_)}, Source::Speech, 0, run).bases;
        VERIFY_NEAR(plain::computeMaxRelativeError(bases, reference.W), 0, 1e-4);
    }

    void standardNmfErrorIsNonIncreasing() const {
        TrainingRun run = makeTestTrainingRun();
        run.options.iterations = 60;
        const auto history =
            trainCre({TiledSpectrogram(speech_), TiledSpectrogram(noise_)}, Source::Speech, 0, run).history;
        QVERIFY(std::ranges::is_sorted(history, std::greater(), &ReconstructionErrors::selfError));
    }

    void resultIsIndependentOfThreadCount() const {
        const TiledSpectrogram speech(computeTrainingSpectrogram(makeSyntheticSpeech(3, 1)));
        const TiledSpectrogram noise(computeTrainingSpectrogram(makeSyntheticNoise(3, 1)));
        for (const Solver solver : {Solver::Full, Solver::MiniBatch}) {
            const TrainingRun run{
                .options = {.rank = 12, .iterations = 8, .solver = solver, .precision = Precision::Fastest}};
            setThreadLimit(1);
            const Matrix singleThreaded = trainCre({speech, noise}, Source::Noise, 0.3, run).bases;
            setThreadLimit(0);
            QVERIFY(trainCre({speech, noise}, Source::Noise, 0.3, run).bases == singleThreaded);
        }
    }

    void resultIsFiniteForCollapsedBasesAndSilence() const {
        Signal speechWithSilence = makeSyntheticSpeech(2, 1);
        speechWithSilence.head(20000).setZero();
        const TiledSpectrogram speech(computeTrainingSpectrogram(speechWithSilence));
        const TiledSpectrogram noise(computeTrainingSpectrogram(makeSyntheticNoise(1, 1)));
        for (const Solver solver : {Solver::Full, Solver::MiniBatch}) {
            for (const double sparsity : {0.0, 1000.0}) {
                const TrainingRun run{
                    .options = {.rank = 8, .iterations = 200, .sparsity = sparsity, .solver = solver}};
                for (const TrainedDictionary& trained :
                     {trainCre({speech, noise}, Source::Speech, 10, run),
                      trainCre({speech, noise}, Source::Noise, 10, run), trainOrtho({speech, noise}, 1000, run)[0]}) {
                    VERIFY_NEAR((trained.bases.colwise().norm().array() - 1).abs().maxCoeff<Eigen::PropagateNaN>(), 0,
                                1e-4);
                    QVERIFY(std::isfinite(trained.history.back().selfError + trained.history.back().crossError));
                }
            }
        }
    }

    void stopRequestCancelsBeforeNextIteration() const {
        const std::stop_source stop;
        int lastIteration = 0;
        TrainingRun run = makeTestTrainingRun();
        run.taskContext.stopToken = stop.get_token();
        run.observer.onIteration = [&](Source, int iteration, const ReconstructionErrors&, const Matrix&) {
            lastIteration = iteration;
            if (iteration == 2) {
                stop.request_stop();
            }
        };
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, trainCre({TiledSpectrogram(speech_), TiledSpectrogram(noise_)}, Source::Speech, 1, run));
        QCOMPARE(lastIteration, 2);
    }

    void inferenceMatchesReferenceAndIsBlockIndependent() const {
        const Matrix W = makeRandomMatrix(11, testRank, 5);
        const InferenceOptions options{.iterations = 4, .sparsity = 1, .seed = testSeed};
        const Matrix H = inferActivations(speech_, W, options);
        plain::DoubleMatrix expected = ReferenceTrainer::makeInitialActivations(speech_.cols(), Random(testSeed));
        for (int i = 0; i < options.iterations; ++i) {
            expected = plain::updateActivations(speech_.cast<double>(), W.cast<double>(), expected, 1);
        }
        VERIFY_NEAR(plain::computeMaxRelativeError(H, expected), 0, 1e-4);
        QVERIFY(inferActivations(speech_.middleCols(37, 100), W, options, 37) == H.middleCols(37, 100));
    }

    void wienerMaskIsIndependentOfLevel() {
        for (const float level : {1e-30F, 1.0F, 1e30F}) {
            const Matrix S = level * Matrix{{3, 0, 0, 1}};
            const Matrix N = level * Matrix{{4, 0, 2, 0}};
            VERIFY_NEAR((computeWienerMask(S, N, 2) - Matrix{{9.0F / 25, 0.5, 0, 1}}).norm(), 0, 1e-6);
            VERIFY_NEAR((computeWienerMask(S, N, 1) - Matrix{{3.0F / 7, 0.5, 0, 1}}).norm(), 0, 1e-6);
        }
    }
};

SUNDER_REGISTER_TEST(TrainingTest)
#include "training_test.moc"
