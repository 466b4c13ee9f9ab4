#include "core/base/parallel.h"
#include "core/methods/learning/orthogonalization.h"
#include "core/methods/universal/network.h"
#include "core/methods/universal/perceptual_loss.h"
#include "core/methods/universal/trainer.h"
#include "tests/support/plain_universal.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QScopeGuard>
#include <QTest>

#include <Eigen/SVD>
#include <hwy/targets.h>

// A file-scope using-directive would expose Universal's short names to the other tests of a unity build.
namespace sunder::universal {

using namespace sunder::test;
using plain::DoubleMatrix;

namespace {

/// Weights in which no array is zero, so that every layer has an effect and a gradient.
Weights makeRandomWeights() {
    Weights weights = initializeWeights(makeRandomMatrix(bandCount, fixedRank, 1).array().cube(), Random(1));
    for (const auto& [seed, array] : std::views::enumerate(getArrayDescriptions())) {
        const Matrix offsets = makeRandomMatrix(array.rows, array.columns, 10 + seed).array() - 0.6F;
        weights.at(array.name) += array.isPositive() ? Matrix(offsets.cwiseAbs()) : Matrix(0.1F * offsets);
    }
    return weights;
}

plain::DoubleWeights convertToDouble(const Weights& weights) {
    plain::DoubleWeights result;
    for (const auto& [name, values] : weights) {
        result[name] = values.cast<double>();
    }
    return result;
}

/// Returns the logits. With `gradient`, it adds the derivatives of their dot product with `projection` to it.
Matrix runNetwork(const Weights& weights, const RowMatrix& bands, const Matrix& projection = {},
                  Weights* gradient = nullptr) {
    learning::PackedWeights packed;
    packWeights(weights, packed);
    Tape tape;
    tape.beginPass(packed, computeFrameWeights(bands), gradient, {});
    const Features features = computeFeatures(tape, bands);
    const SequencePtr logits = computeMaskLogits(tape, features, inferActivations(tape, features));
    Matrix result(bandCount, bands.cols());
    tape.forEachTile([&](Index tile) { writeTile(logits->getTile(tile).data(), tile, result); });
    if (gradient != nullptr) {
        tape.forEachTile([&](Index tile) { readTile(projection, tile, logits->getGradient(tile).data()); });
        tape.backpropagate();
        finishGradient(packed, *gradient);
    }
    return result;
}

const SegmentSource syntheticSegments{
    [](Index count, Random random) -> Signal { return makeSyntheticSpeech(4.1, random.nextUint64()).head(count); },
    [](Index count, Random random) -> Signal { return makeSyntheticNoise(4.1, random.nextUint64()).head(count); }};

constexpr MixingOptions plainMixing{.speechEqualizationDb = 0,
                                    .noiseEqualizationDb = 0,
                                    .secondNoiseProbability = 0,
                                    .bandLimitProbability = 0,
                                    .gapProbability = 0};

/// Evaluates the loss of `logits`, and returns its gradient in `gradient`.
double evaluateLoss(const Matrix& logits, const Targets& targets, Matrix& gradient) {
    const learning::PackedWeights noWeights;
    Weights noGradients;
    Tape tape;
    tape.beginPass(noWeights, RowVector::Ones(logits.cols()), &noGradients, {});
    const SequencePtr sequence = tape.readSequence(logits);
    const double loss = computeLoss(tape, *sequence, targets);
    gradient.resize(logits.rows(), logits.cols());
    tape.forEachTile([&](Index tile) { writeTile(sequence->getGradient(tile).data(), tile, gradient); });
    return loss;
}

} // namespace

class UniversalNetworkTest : public QObject {
    Q_OBJECT

    const Weights weights_ = makeRandomWeights();

private Q_SLOTS:
    void logitsMatchPlainLoopsOnEveryInstructionSet() const {
        const auto restoreTargets = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
        const RowMatrix bands = makeRandomMatrix(bandCount, 2 * tileFrames + 21, 2).array().cube();
        const DoubleMatrix expected = plain::computeUniversalLogits(convertToDouble(weights_), bands.cast<double>());
        QVERIFY(expected.maxCoeff() - expected.minCoeff() > 2);
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            VERIFY_NEAR((runNetwork(weights_, bands).cast<double>() - expected).cwiseAbs().maxCoeff(), 0, 1e-3);
        }
    }

    void gradientMatchesFiniteDifferencesOfPlainLoops() const {
        const RowMatrix bands = makeRandomMatrix(bandCount, tileFrames + 9, 2).array().cube();
        const Matrix projection = makeRandomMatrix(bandCount, bands.cols(), 3).array() - 0.6F;
        Weights gradient = makeZeroWeights();
        runNetwork(weights_, bands, projection, &gradient);
        const auto evaluate = [&](const plain::DoubleWeights& weights) {
            return plain::computeUniversalLogits(weights, bands.cast<double>())
                .cwiseProduct(projection.cast<double>())
                .sum();
        };
        const double unperturbed = evaluate(convertToDouble(weights_));
        for (const auto& [seed, array] : std::views::enumerate(getArrayDescriptions())) {
            // A random direction also reveals derivatives that are wrongly zero.
            const DoubleMatrix direction =
                makeRandomMatrix(array.rows, array.columns, 100 + seed).cast<double>().array() - 0.6;
            constexpr double stepSize = 1e-8;
            plain::DoubleWeights perturbed = convertToDouble(weights_);
            DoubleMatrix& values = perturbed.at(array.name);
            values += stepSize * (array.isPositive() ? DoubleMatrix(values.cwiseProduct(direction)) : direction);
            const DoubleMatrix actual = gradient.at(array.name).cast<double>();
            const double error = actual.cwiseProduct(direction).sum() - (evaluate(perturbed) - unperturbed) / stepSize;
            QVERIFY2(std::abs(error) < 0.01 * actual.norm(), array.name.c_str());
        }
    }

    static void lossGradientMatchesFiniteDifferences() {
        for (const Example& example : makeValidationExamples(syntheticSegments, 3, plainMixing, {})) {
            const Matrix logits = 4 * (makeRandomMatrix(bandCount, exampleFrameCount, 1).array() - 0.6F);
            Matrix gradient;
            Matrix unused;
            evaluateLoss(logits, example.targets, gradient);
            for (const Matrix& direction :
                 {Matrix(gradient.cwiseSign()), makeRandomMatrix(bandCount, exampleFrameCount, 2)}) {
                const double difference = evaluateLoss(logits + 0.01F * direction, example.targets, unused) -
                                          evaluateLoss(logits - 0.01F * direction, example.targets, unused);
                VERIFY_NEAR(difference / 0.02, gradient.cwiseProduct(direction).sum(),
                            0.005 * gradient.cwiseAbs().sum());
            }
        }
    }

    static void perceptualLossWeighsAddedSoundMoreThanMissingSound() {
        const RowMatrix speech = makeRandomMatrix(bandCount, 64, 1);
        const double unchanged = computePerceptualLoss(speech, speech).value;
        VERIFY_NEAR(unchanged, 0, 0.02);
        VERIFY_NEAR(computePerceptualLoss(1.5F * speech, speech).value, unchanged, 1e-6);
        const double missing = computePerceptualLoss(speech / 10, speech).value;
        QVERIFY(missing > 10 * unchanged);
        QVERIFY(computePerceptualLoss(10 * speech, speech).value > 1.2 * missing);
    }

    static void exampleHoldsTheStatisticsOfItsMixture() {
        // With the same segment as speech and as noise, Y is a multiple of S.
        const auto makeSegment = [](Index count, Random /*random*/) -> Signal {
            return makeSyntheticNoise(4.1, 1).head(count);
        };
        const Example example = makeValidationExamples({makeSegment, makeSegment}, 1, plainMixing, {}).front();
        const Matrix V = computeMagnitudes(
            Stft(windowSamples).forward(makeSegment((exampleFrameCount - 1) * windowSamples / 4, Random(0))));
        const auto& [P, Q, R] = example.targets;
        VERIFY_NEAR((example.bands.normalized() - sumBands(V).normalized()).norm(), 0, 1e-3);
        VERIFY_NEAR((P - sumBands(V.cwiseAbs2()) / V.cwiseAbs2().mean()).norm() / P.norm(), 0, 1e-3);
        QVERIFY(R.sum() < P.sum());
        VERIFY_NEAR((Q - P.cwiseProduct(R).cwiseSqrt()).norm() / Q.norm(), 0, 1e-3);
    }

    void trainingLowersTheLossIndependentlyOfThreadCount() const {
        const auto restoreThreads = qScopeGuard([] { setThreadLimit(0); });
        const std::vector<Example> validation = makeValidationExamples(syntheticSegments, 4, plainMixing, {});
        std::vector<Weights> results;
        for (const int threadCount : {1, 2}) {
            setThreadLimit(threadCount);
            NetworkTrainer trainer(weights_, {{8, 1}, 3, [](const ArrayDescription&) { return 0.004; }, true}, {});
            ExamplePool pool(syntheticSegments, 4, plainMixing, Random(1));
            const double initialLoss = trainer.computeMeanLoss(validation);
            for (int step = 0; step < 8; ++step) {
                trainer.runStep(pool);
            }
            QVERIFY(trainer.computeMeanLoss(validation) < initialLoss - 0.3);
            results.push_back(trainer.getWeights());
        }
        QVERIFY(results[0] == results[1]);
    }

    static void orthogonalizationKeepsSingularVectorsAndEqualizesValues() {
        for (const auto& [rows, columns] : {std::pair{12, 70}, {70, 11}}) {
            const Matrix matrix = makeRandomMatrix(rows, columns, 1);
            const Eigen::JacobiSVD<Matrix> svd(matrix, Eigen::ComputeThinU | Eigen::ComputeThinV);
            Matrix values = svd.matrixU().transpose() * learning::orthogonalize(matrix) * svd.matrixV();
            QVERIFY(svd.singularValues().maxCoeff() > 8 * svd.singularValues().minCoeff());
            QVERIFY(values.diagonal().minCoeff() > 0.65F && values.diagonal().maxCoeff() < 1.25F);
            values.diagonal().setZero();
            VERIFY_NEAR(values.norm(), 0, 1e-2);
        }
    }
};

SUNDER_REGISTER_TEST(UniversalNetworkTest)

} // namespace sunder::universal

#include "universal_network_test.moc"
