#pragma once

#include "core/methods/learning/adam.h"
#include "core/methods/universal/examples.h"
#include "core/methods/universal/weights.h"

namespace sunder::universal {

struct TrainerOptions {
    learning::Adam::Schedule schedule;
    Index batchSize;
    std::function<double(const ArrayDescription&)> getLearningRate;
    bool orthogonalizes =
        false; ///< whether the hidden layers' matrices take learning::OptimizedArray's orthogonalized steps
    double weightDecay = 0;
    LossWeights lossWeights;
};

/// Optimizes the weights of the network, for both pretraining and adaptation.
class NetworkTrainer {
public:
    NetworkTrainer(Weights weights, TrainerOptions options, TaskContext taskContext);

    [[nodiscard]] const Weights& getWeights() const { return weights_; }
    [[nodiscard]] learning::Adam& getOptimizer() { return adam_; }

    /// Runs the next optimizer step on examples from `pool`, and returns their mean loss.
    double runStep(ExamplePool& pool);

    double computeMeanLoss(std::span<const Example> examples);

private:
    /// Returns the loss of one example, and adds its derivatives to `gradient` unless that is null.
    double evaluateExample(learning::Tape& tape, const Example& example, Weights* gradient) const;

    /// Returns the mean of `evaluate` over `count` indices. Each thread keeps one tape, which stays in its cache.
    double computeMean(Index count, const std::function<double(learning::Tape&, Index)>& evaluate);

    Weights weights_;
    TrainerOptions options_;
    TaskContext taskContext_;
    learning::Adam adam_;
    learning::PackedWeights packed_;
    std::vector<Weights> gradients_; ///< one for each example, so that their sum is independent of the thread count
    std::vector<learning::Tape> tapes_;
};

/// Returns `count` examples that are mixed from segments of `source`.
std::vector<Example> makeValidationExamples(const SegmentSource& source, Index count, const MixingOptions& options,
                                            const TaskContext& taskContext);

} // namespace sunder::universal
