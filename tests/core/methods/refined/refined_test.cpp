#include "core/base/parallel.h"
#include "core/dsp/stft.h"
#include "core/io/model_file.h"
#include "core/methods/refined/refined_model.h"
#include "core/methods/refined/refinement.h"
#include "core/model/presets.h"
#include "core/nmf/suppression_limiter.h"
#include "core/pipeline/tuning.h"
#include "tests/support/plain_nmf.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

// A file-scope using-directive would expose Refined's short names to the other tests of a unity build.
namespace sunder::refined {

using namespace sunder::test;
using plain::DoubleMatrix;

namespace {

constexpr Index binCount = 5;
constexpr Index sourceRank = 3;

/// The arrays in the order of weightArrays.
using ReferenceWeights = std::array<DoubleMatrix, weightArrays.size()>;

struct Batch {
    Matrix inputs = makeRandomMatrix(countInputRows(binCount), tileFrames, 1).array().cube();
    Matrix contextFeatures = makeRandomMatrix(countContextFeatureRows(binCount), tileFrames, 2).array() - 0.6F;
    Matrix mixture = makeRandomMatrix(binCount, tileFrames, 3);
    Matrix speech = makeRandomMatrix(binCount, tileFrames, 4) / 2;
};

/// A double-precision reference implementation of the network in docs/refined.md.
double computeReferenceLoss(const ReferenceWeights& weights, const Batch& batch) {
    const auto& [analysis, B, stepExponents, featureWeights, inputWeights] = weights;
    const DoubleMatrix A = inputWeights.row(0).asDiagonal() * analysis;
    const DoubleMatrix X = inputWeights.row(0).asDiagonal() * batch.inputs.cast<double>();
    DoubleMatrix H = DoubleMatrix::Ones(2 * sourceRank, tileFrames);
    for (Index k = 0; k < stepExponents.size(); ++k) {
        const DoubleMatrix factor = plain::updateActivations(X, A, H).cwiseQuotient(H);
        H.array() *= factor.array().pow(stepExponents(k));
    }
    const DoubleMatrix S = plain::multiplyMatrices(B.leftCols(sourceRank), H.topRows(sourceRank));
    const DoubleMatrix N = plain::multiplyMatrices(B.rightCols(sourceRank), H.bottomRows(sourceRank));
    double loss = 0;
    for (Index t = 0; t < tileFrames; ++t) {
        double error = 1e-4;
        for (Index b = 0; b < binCount; ++b) {
            double logOddsBias = 0;
            // With only 5 bins, each band has one bin.
            for (Index feature = 0; feature < ContextFeatureCount; ++feature) {
                logOddsBias += featureWeights(feature, b) *
                               batch.contextFeatures(feature * binCount + (feature == BroadbandNoiseFloor ? 0 : b), t);
            }
            const double G = S(b, t) * S(b, t) / (S(b, t) * S(b, t) + N(b, t) * N(b, t) * std::exp(logOddsBias));
            error += std::pow(G * batch.mixture(b, t) - batch.speech(b, t), 2);
        }
        loss += std::sqrt(error);
    }
    return loss;
}

} // namespace

class RefinedTest : public QObject {
    Q_OBJECT

    const TrainingSet training_{{makeClip("speech", makeSyntheticSpeech(8, 1), 16000)},
                                {makeClip("noise", makeSyntheticNoise(4, 1), 16000)}};
    const Settings settings_{.method = Method::Refined,
                             .rank = 9,
                             .iterations = 10,
                             .windowSamples = 128,
                             .protection = Protection::Off,
                             .methodParameters = {{"refinement_steps", 110}}};
    const MixturePtr mixture_ = mixAtSnr(*makeClip("test", makeSyntheticSpeech(2, 2), 16000), *training_.noise[0], 0);
    ModelPtr model_;

    [[nodiscard]] double computeSdr(const Model& model) const {
        return *evaluateEstimator(*makeMaskEstimator(model, model.settings), *analyzeMixture(mixture_, 128),
                                  ScoreSet::SdrOnly)
                    .scores.sdr;
    }

private Q_SLOTS:
    void initTestCase() { model_ = Pipeline().train(training_, settings_); }

    void gradientMatchesFiniteDifferences() {
        const Batch batch;
        Weights weights = Weights::makeZeros(binCount, 2 * sourceRank, 3);
        ReferenceWeights referenceWeights;
        for (std::size_t i = 0; i < weightArrays.size(); ++i) {
            RowMatrix& values = weights.*weightArrays[i].member;
            values = makeRandomMatrix(values.rows(), values.cols(), 10 + i).array() +
                     (weightArrays[i].positive ? 0.4F : -0.6F);
            referenceWeights[i] = values.cast<double>();
        }
        Network network;
        network.pack(weights, false);
        Tape tape(weights);
        tape.inputs.read(batch.inputs, 0);
        tape.contextFeatures.read(batch.contextFeatures, 0);
        Targets targets(binCount);
        targets.mixturePower.read(batch.mixture.cwiseAbs2(), 0);
        targets.crossPower.read(batch.mixture.cwiseProduct(batch.speech), 0);
        targets.speechPower = batch.speech.colwise().squaredNorm();
        runForwardPass(network, tape, {});
        computeMask(network, tape, 2);
        std::array tileGradients{TileGradient(weights), TileGradient(weights)};
        for (TileGradient& tileGradient : tileGradients) {
            VERIFY_NEAR(tileGradient.compute(network, tape, targets, {}) /
                            computeReferenceLoss(referenceWeights, batch),
                        1, 1e-5);
        }
        Weights gradient = weights;
        TileGradient::reduceGradients(tileGradients, network, gradient, {});

        for (std::size_t i = 0; i < learnedArrays.size(); ++i) {
            const DoubleMatrix actual = (gradient.*weightArrays[i].member).cast<double>() / 2;
            DoubleMatrix expected(actual.rows(), actual.cols());
            for (Index j = 0; j < expected.size(); ++j) {
                const auto computePerturbedLoss = [&](double delta) {
                    ReferenceWeights perturbed = referenceWeights;
                    perturbed[i](j) =
                        weightArrays[i].positive ? perturbed[i](j) * std::exp(delta) : perturbed[i](j) + delta;
                    return computeReferenceLoss(perturbed, batch);
                };
                expected(j) = (computePerturbedLoss(1e-5) - computePerturbedLoss(-1e-5)) / 2e-5;
            }
            VERIFY_NEAR((actual - expected).norm() / expected.norm(), 0, 1e-3);
        }
    }

    void featuresAreMeansOverContextSegments() {
        const Matrix V = makeRandomMatrix(binCount, 200, 1);
        const Features features = computeFeatures(V);
        const Vector before = V.middleCols(94, 4).rowwise().mean();
        const Vector after = V.middleCols(101, 2).rowwise().mean();
        VERIFY_NEAR((features.inputs.col(100).segment(binCount, binCount) - before).norm(), 0, 1e-6);
        VERIFY_NEAR((features.inputs.col(100).segment(3 * binCount, binCount) - after).norm(), 0, 1e-6);
        const Matrix logs = (V + 0.03F * features.inputs.bottomRows(binCount)).array().log();
        const Vector localMean = logs.middleCols(93, 15).rowwise().mean() - logs.col(100);
        VERIFY_NEAR((features.contextFeatures.col(100).segment(binCount, binCount) - localMean).norm(), 0, 1e-5);
    }

    void noiseFloorsDistinguishPausesFromStationaryNoise() {
        Matrix V = Matrix::Ones(binCount, 400);
        for (const Index pause : {50, 140}) {
            V.middleCols(pause, 12).setConstant(0.01F);
            V.row(0).segment(pause + 200, 12).setConstant(0.1F);
        }
        const Matrix contextFeatures = computeFeatures(V).contextFeatures;
        const FeatureRowTable rows = makeFeatureRowTable(binCount);
        VERIFY_NEAR(contextFeatures(rows(BroadbandNoiseFloor, 0), 100), std::log(0.01) + 1, 1e-5);
        VERIFY_NEAR(contextFeatures(rows(BandNoiseFloor, 3), 100), std::log(0.01), 1e-5);
        VERIFY_NEAR(contextFeatures(rows(BandNoiseFloor, 0), 300), std::log(0.1), 1e-5);
        VERIFY_NEAR(contextFeatures(rows(BandNoiseFloor, 1), 300), 0, 1e-5);
        VERIFY_NEAR(contextFeatures(rows(BroadbandNoiseFloor, 0), 300), 0, 1e-5);
        // A pause on only one side of the frame does not lower the noise floor.
        VERIFY_NEAR(contextFeatures(rows(BroadbandNoiseFloor, 0), 190), 0, 1e-5);
        VERIFY_NEAR(contextFeatures(rows(BandNoiseFloor, 3), 190), 0, 1e-5);
    }

    void limiterAffectsOnlyWeakSuppression() {
        const Matrix V = makeRandomMatrix(binCount, 100, 1);
        for (const auto& [removed, expectedRemoved] : {std::pair{0.5, 0.49603}, {0.01, 0.000476}, {0.0, 0.0}}) {
            Matrix mask = Matrix::Constant(binCount, 100, static_cast<float>(1 - removed));
            limitSuppression(V, mask, limiterThreshold, {});
            VERIFY_NEAR((1 - mask.array() - static_cast<float>(expectedRemoved)).abs().maxCoeff(), 0, 1e-5);
        }
    }

    void maskFromUnmodifiedActivationsMatchesEstimate() const {
        const auto estimator = makeMaskEstimator(*model_, {.precision = Precision::Float32});
        const Matrix V = computeMagnitudes(Stft(128).forward(mixture_->samples));
        const MaskEstimate estimate = estimator->estimateMask(V, 0, Activations::Keep, {});
        VERIFY_NEAR((estimator->computeMask(V, estimate.activations, {}) - estimate.mask).cwiseAbs().maxCoeff(), 0,
                    1e-4);
    }

    void loadsModelWithoutNoiseFloorWeights() const {
        Model model = *model_;
        const Matrix threeRows = model.methodArrays["contrast_weights"].topRows(3);
        model.methodArrays["contrast_weights"] = threeRows;
        const TemporaryDirectory directory;
        saveModel(model, directory / "refined.npz", IfExists::Fail);
        const RowMatrix featureWeights = loadRefinedWeights(loadModel(directory / "refined.npz")).featureWeights;
        QVERIFY(featureWeights.topRows(3) == threeRows && featureWeights.bottomRows(2).isZero(0));
    }

    void sdrExceedsCreInitialization() const {
        Settings cre = settings_;
        cre.method = Method::Cre;
        QCOMPARE_GT(computeSdr(*model_), computeSdr(*Pipeline().train(training_, cre)) + 0.3);
        QCOMPARE(model_->refinement.size(), 3U);
        QCOMPARE_LT(model_->refinement.back().training, model_->refinement.front().training);
    }

    void improvesNoisySpeechAndPreservesCleanSpeech() {
        SKIP_WITHOUT_DATA_SETS();
        const std::filesystem::path corpus = getDataSetDirectory() / "corpus";
        const Inputs inputs{.speech = {{corpus / "speech/train"}},
                            .noise = {{corpus / "noise/babble/train.flac"}},
                            .validationSpeech = {{corpus / "speech/valid"}},
                            .validationNoise = {{corpus / "noise/babble/valid.flac"}}};
        Pipeline pipeline;
        Settings settings = applyPaperPreset(
            {.method = Method::Refined, .iterations = 25, .methodParameters = {{"refinement_steps", 200}}});
        settings.frameStride = 4;
        for (const auto& [snrDb, minSdrDb] : {std::pair{40.0, 38.0}, {30.0, 29.5}, {20.0, 21.0}, {0.0, 5.5}}) {
            settings.snrDb = snrDb;
            QCOMPARE_GT(*runGridSearch(pipeline, loadTuningSet(pipeline, inputs, settings), {settings})
                             .findBestPoint()
                             .scores.sdr,
                        minSdrDb);
        }

        // Leading and trailing silence must not be classified as the pauses of clean speech.
        TuningSet set = loadTuningSet(pipeline, inputs, settings);
        const auto padWithSilence = [](const Signal& samples) {
            Signal padded = Signal::Zero(samples.size() + 16000);
            padded.segment(8000, samples.size()) = samples;
            return makeClip("padded", padded, 16000);
        };
        for (MixturePtr& mixture : set.validation) {
            mixture = mixAtSnr(*padWithSilence(*mixture->speech), *padWithSilence(*mixture->noise), 0);
        }
        QCOMPARE_GT(*runGridSearch(pipeline, set, {settings}).findBestPoint().scores.sdr, 4.0);
    }

    void returnsCheckpointWithLowestValidationLoss() const {
        // With the validation sources swapped, training increases the validation loss.
        const Signal& speech = training_.speech[0]->samples;
        const Signal& noise = training_.noise[0]->samples;
        const Matrix initialDictionaries = makeRandomMatrix(65, 18, 1);
        const Refinement swapped = refineDictionaries({initialDictionaries, {speech, noise}, {noise, speech}, 150}, {});
        const Refinement unswapped =
            refineDictionaries({initialDictionaries, {speech, noise}, {speech, noise}, 150}, {});
        QCOMPARE(swapped.losses.back().training, unswapped.losses.back().training);
        const auto findBestStep = [](const Refinement& run) {
            return std::ranges::min(run.losses, {}, &RefinementLoss::validation).step;
        };
        QCOMPARE_LT(findBestStep(swapped), findBestStep(unswapped));
        QVERIFY(swapped.weights.analysis != unswapped.weights.analysis);
    }

    void resultIsIndependentOfThreadCount() const {
        setThreadLimit(1);
        const ModelPtr singleThreaded = Pipeline().train(training_, settings_);
        setThreadLimit(0);
        QVERIFY(singleThreaded->methodArrays == model_->methodArrays &&
                singleThreaded->speech.bases == model_->speech.bases);
    }

    void blockWithContextMatchesFullSignal() const {
        const auto estimator = makeMaskEstimator(*model_, settings_);
        const Matrix V = computeMagnitudes(Stft(128).forward(mixture_->samples));
        const Matrix fullMask = estimator->estimateMask(V, 0, Activations::Discard, {}).mask;
        const Index context = estimator->getContextFrameCount();
        const Matrix block =
            estimator->estimateMask(V.middleCols(401, 150 + 2 * context), 401, Activations::Discard, {}).mask;
        QVERIFY(block.middleCols(context, 150) == fullMask.middleCols(401 + context, 150));
    }

    void maskIsLevelIndependentAndFiniteForSilence() const {
        const auto estimator = makeMaskEstimator(*model_, {.precision = Precision::Float32});
        Matrix V = computeMagnitudes(Stft(128).forward(mixture_->samples));
        V.middleCols(300, 200).setZero();
        const MaskEstimate baseline = estimator->estimateMask(V, 0, Activations::Keep, {});
        QVERIFY(baseline.mask.allFinite() && baseline.activations.allFinite());
        VERIFY_NEAR((model_->speech.bases * baseline.activations.topRows(9) +
                     model_->noise.bases * baseline.activations.bottomRows(9))
                            .sum() /
                        V.sum(),
                    1, 1e-3);
        for (const float level : {1e-6F, 32768.0F}) {
            const Matrix mask = estimator->estimateMask(level * V, 0, Activations::Discard, {}).mask;
            VERIFY_NEAR((mask - baseline.mask).cwiseProduct(V).norm() / V.norm(), 0, 1e-3);
        }
    }

    void modelFilePreservesAndValidatesWeights() const {
        const TemporaryDirectory directory;
        saveModel(*model_, directory / "refined.npz", IfExists::Fail);
        Model loaded = loadModel(directory / "refined.npz");
        QCOMPARE(computeSdr(loaded), computeSdr(*model_));
        loaded.methodArrays["input_weights"] = Matrix::Ones(1, 3);
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(loaded); }), "input_weights is 1 x 3");
        loaded.methodArrays.erase("analysis_dictionary");
        VERIFY_CONTAINS(captureErrorMessage([&] { validate(loaded); }), "needs the array analysis_dictionary");
    }
};

SUNDER_REGISTER_TEST(RefinedTest)

} // namespace sunder::refined

#include "refined_test.moc"
