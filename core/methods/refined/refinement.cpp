#include "core/methods/refined/refinement.h"

#include "core/base/parallel.h"
#include "core/methods/learning/adam.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace sunder::refined {
namespace {

constexpr Index tilesPerBatch = 8;
constexpr Index maxPoolSize = 48;
constexpr Index newExamplesPerStep = 2;
constexpr int stepsPerValidation = 50;

enum RefinementStream : std::uint8_t { TrainingExamples = 16, TrainingFrames, ValidationExamples, ValidationFrames };

Weights initializeWeights(const Matrix& dictionaries, const Hyperparameters& hyperparameters) {
    // CRE drives entire bins to zero, and a weight near zero would need hundreds of steps to recover.
    const Matrix W = dictionaries.rowwise() + 0.02F * dictionaries.colwise().mean();
    Weights weights = Weights::makeZeros(W.rows(), W.cols(), hyperparameters.steps);
    weights.analysis = makeStationaryInputs(W);
    weights.synthesis = W;
    weights.inputWeights.setConstant(static_cast<float>(hyperparameters.contextWeight));
    weights.inputWeights.leftCols(W.rows()).setOnes();
    weights.stepExponents.setConstant(static_cast<float>(hyperparameters.initialStepExponent));
    weights.stepExponents(0) = 1;
    return weights;
}

learning::Adam::Schedule makeSchedule(int stepCount) {
    // A short run, such as a preview, converges further with a higher learning rate.
    return {.stepCount = stepCount,
            .warmUpSteps = std::min(10.0, stepCount / 5.0),
            .rateMultiplier = std::clamp(std::sqrt(250.0 / stepCount), 1.0, 2.5)};
}

double computeMeanLossDb(double lossSum, Index tiles) {
    return 20 * std::log10(lossSum / static_cast<double>(tiles * tileFrames));
}

class Refiner {
public:
    Refiner(const RefinementTask& task, const TaskContext& taskContext)
        : task_(task), taskContext_(taskContext), random_(task.seed),
          stft_(static_cast<int>(2 * (task.dictionaries.rows() - 1))),
          weights_(initializeWeights(task.dictionaries, task.hyperparameters)), gradient_(weights_),
          adam_(makeSchedule(task.steps)),
          // The pool is smaller for a short run, such as a preview, which would otherwise spend most of its time
          // generating examples.
          pool_(std::clamp<Index>(task.steps / 2, 8, maxPoolSize)), validation_(pool_.size() / 2) {
        for (Index tile = 0; tile < tilesPerBatch; ++tile) {
            taskContext.throwIfCancelled();
            tapes_.emplace_back(weights_);
            targets_.emplace_back(weights_.binCount());
            tileGradients_.emplace_back(weights_);
        }
        parallelFor(std::ssize(pool_), [&](Index i) { pool_[i] = makeTrainingExample(i); });
        exampleCount_ = std::ssize(pool_);
        const AugmentationOptions noAugmentation{
            .speechSpeed = 0, .noiseSpeed = 0, .filterCoefficientRange = 0, .gapProbability = 0};
        parallelFor(std::ssize(validation_), [&](Index i) {
            taskContext.throwIfCancelled();
            validation_[i] =
                makeExample(task.validation, stft_, noAugmentation, random_.fork(ValidationExamples).fork(i));
        });
        network_.pack(weights_, usesBfloat16(task.precision));
    }

    [[nodiscard]] const Weights& weights() const { return weights_; }

    /// Runs one optimizer step. Returns the sum of the batch's losses before the update.
    double runStep(int index) {
        Eigen::Array<double, tilesPerBatch, 1> losses;
        std::array<Example, newExamplesPerStep> newExamples;
        parallelFor(tilesPerBatch + newExamplesPerStep, [&](Index i) {
            // Generating an example takes longer than processing a tile, so those tasks are scheduled first.
            if (i < newExamplesPerStep) {
                newExamples[i] = makeTrainingExample(exampleCount_ + i);
                return;
            }
            const Index tile = i - newExamplesPerStep;
            evaluateTile(pool_, random_.fork(TrainingFrames).fork(index * tilesPerBatch + tile), tile);
            losses[tile] = tileGradients_[tile].compute(network_, tapes_[tile], targets_[tile], taskContext_);
        });
        for (Example& example : newExamples) {
            pool_[exampleCount_++ % pool_.size()] = std::move(example);
        }
        TileGradient::reduceGradients(tileGradients_, network_, gradient_, taskContext_);
        for (const ContextFeature feature : task_.hyperparameters.disabledFeatures) {
            gradient_.featureWeights.row(feature).setZero();
        }
        taskContext_.throwIfCancelled();
        adam_.step(listOptimizedArrays());
        taskContext_.throwIfCancelled();
        network_.pack(weights_, usesBfloat16(task_.precision));
        return losses.sum();
    }

    /// Evaluates the same frames on every call.
    double computeValidationLossDb() {
        const Index roundCount = (2 * std::ssize(validation_) + tilesPerBatch - 1) / tilesPerBatch;
        Eigen::Array<double, tilesPerBatch, 1> losses = decltype(losses)::Zero();
        parallelFor(tilesPerBatch, [&](Index tile) {
            for (Index round = 0; round < roundCount; ++round) {
                evaluateTile(validation_, random_.fork(ValidationFrames).fork(round * tilesPerBatch + tile), tile);
                losses[tile] += computeFrameLosses(tapes_[tile], targets_[tile]).sum();
            }
        });
        return computeMeanLossDb(losses.sum(), roundCount * tilesPerBatch);
    }

private:
    std::vector<learning::OptimizedArray> listOptimizedArrays() {
        const Hyperparameters::LearningRates& rates = task_.hyperparameters.learningRates;
        std::vector<learning::OptimizedArray> arrays;
        for (const auto& [array, rate] :
             std::views::zip(learnedArrays,
                             std::array{rates.analysis, rates.synthesis, rates.stepExponents, rates.featureWeights})) {
            arrays.push_back({&(weights_.*array.member), &(gradient_.*array.member), array.positive, rate});
        }
        return arrays;
    }

    [[nodiscard]] Example makeTrainingExample(Index index) const {
        taskContext_.throwIfCancelled();
        return makeExample(task_.training, stft_, task_.hyperparameters.augmentation,
                           random_.fork(TrainingExamples).fork(index));
    }

    void evaluateTile(std::span<const Example> examples, const Random& random, Index tile) {
        sampleTileFrames(examples, random, tapes_[tile], targets_[tile]);
        runForwardPass(network_, tapes_[tile], taskContext_);
        computeMask(network_, tapes_[tile], 2);
    }

    const RefinementTask& task_;
    const TaskContext& taskContext_;
    Random random_;
    Stft stft_;
    Weights weights_;
    Weights gradient_;
    learning::Adam adam_;
    Network network_;
    std::vector<Example> pool_; ///< the most recent examples, so that a batch mixes frames from many of them
    std::vector<Example> validation_;
    Index exampleCount_ = 0;
    std::vector<Tape> tapes_;
    std::vector<Targets> targets_;
    std::vector<TileGradient> tileGradients_;
};

} // namespace

std::uint64_t estimateRefinementBytes(Index binCount, Index basisCount) {
    const Index rowCount = countInputRows(binCount);
    const Index floatCount = 2 * maxPoolSize * Example::frameCount * 6 * rowCount + 32 * rowCount * basisCount;
    return floatCount * sizeof(float);
}

Refinement refineDictionaries(const RefinementTask& task, const TaskContext& taskContext) {
    Refiner refiner(task, taskContext);
    Refinement result{.weights = refiner.weights()};
    double bestLoss = std::numeric_limits<double>::infinity();
    double lossSum = 0;
    int lastValidatedStep = 0;
    for (int step = 1; step <= task.steps; ++step) {
        lossSum += refiner.runStep(step);
        if (step % stepsPerValidation == 0 || step == task.steps) {
            const RefinementLoss& loss = result.losses.emplace_back(
                step, computeMeanLossDb(std::exchange(lossSum, 0), (step - lastValidatedStep) * tilesPerBatch),
                refiner.computeValidationLossDb());
            lastValidatedStep = step;
            if (loss.validation < bestLoss) {
                bestLoss = loss.validation;
                result.weights = refiner.weights();
            }
            if (task.onLoss) {
                task.onLoss(loss);
            }
        }
        taskContext.reportProgress("Refining", static_cast<double>(step) / task.steps);
    }
    return result;
}

} // namespace sunder::refined
