#include "core/methods/universal/trainer.h"

#include "core/base/parallel.h"
#include "core/methods/universal/network.h"

#include <atomic>
#include <ranges>

namespace sunder::universal {

NetworkTrainer::NetworkTrainer(Weights weights, TrainerOptions options, TaskContext taskContext)
    : weights_(std::move(weights)), options_(std::move(options)), taskContext_(std::move(taskContext)),
      adam_(options_.schedule), gradients_(options_.batchSize, makeZeroWeights()),
      tapes_(std::min<Index>(getThreadCount(), options_.batchSize)) {
    packWeights(weights_, packed_);
}

double NetworkTrainer::evaluateExample(learning::Tape& tape, const Example& example, Weights* gradient) const {
    tape.beginPass(packed_, computeFrameWeights(example.bands), gradient, taskContext_);
    const Features features = computeFeatures(tape, example.bands);
    const SequencePtr logits = computeMaskLogits(tape, features, inferActivations(tape, features));
    const double loss = computeLoss(tape, *logits, example.targets, options_.lossWeights);
    tape.backpropagate();
    return loss;
}

double NetworkTrainer::computeMean(Index count, const std::function<double(learning::Tape&, Index)>& evaluate) {
    Eigen::VectorXd values(count);
    std::atomic<Index> nextIndex = 0;
    parallelFor(std::ssize(tapes_), [&](Index task) {
        for (Index index = nextIndex++; index < count; index = nextIndex++) {
            values[index] = evaluate(tapes_[task], index);
        }
    });
    return values.mean();
}

double NetworkTrainer::runStep(ExamplePool& pool) {
    pool.advanceTo(adam_.getState().completedSteps, taskContext_);
    const double loss = computeMean(options_.batchSize, [&](learning::Tape& tape, Index index) {
        for (RowMatrix& values : gradients_[index] | std::views::values) {
            values.setZero();
        }
        return evaluateExample(tape, pool.makeExample(index), &gradients_[index]);
    });

    Weights& gradient = gradients_.front();
    std::vector<learning::OptimizedArray> arrays;
    for (const ArrayDescription& array : getArrayDescriptions()) {
        RowMatrix& sum = gradient.at(array.name);
        for (const Weights& other : gradients_ | std::views::drop(1)) {
            sum += other.at(array.name);
        }
        arrays.push_back({&weights_.at(array.name), &sum, array.isPositive(), options_.getLearningRate(array),
                          options_.orthogonalizes && array.kind == ArrayKind::Projection, options_.weightDecay});
    }
    finishGradient(packed_, gradient);
    adam_.step(arrays);
    packWeights(weights_, packed_);
    return loss;
}

double NetworkTrainer::computeMeanLoss(std::span<const Example> examples) {
    return computeMean(std::ssize(examples), [&](learning::Tape& tape, Index index) {
        return evaluateExample(tape, examples[index], nullptr);
    });
}

std::vector<Example> makeValidationExamples(const SegmentSource& source, Index count, const MixingOptions& options,
                                            const TaskContext& taskContext) {
    // Every model is validated on the same mixtures, whatever its seed.
    constexpr Index examplesPerPool = 8;
    ExamplePool pool(source, examplesPerPool, options, Random(0));
    std::vector<Example> examples(count);
    for (Index first = 0; first < count; first += examplesPerPool) {
        pool.advanceTo(first, taskContext);
        parallelFor(std::min(examplesPerPool, count - first),
                    [&](Index index) { examples[first + index] = pool.makeExample(index); });
    }
    return examples;
}

} // namespace sunder::universal
