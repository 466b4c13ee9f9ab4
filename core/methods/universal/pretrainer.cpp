#include "core/methods/universal/pretrainer.h"

#include "core/base/error.h"
#include "core/methods/universal/pretraining_recipe.h"
#include "core/methods/universal/stored_weights.h"
#include "core/methods/universal/universal.h"

#include <ranges>

namespace sunder::universal {
namespace {

constexpr Index pretrainingValidationCount = 192;

Weights readCheckpointWeights(const Arrays& checkpoint) {
    Weights weights;
    for (const ArrayDescription& array : getArrayDescriptions()) {
        weights[array.name] = loadArray(checkpoint, array.name, array);
    }
    return weights;
}

learning::Adam::State readOptimizerState(const Arrays& checkpoint) {
    const RowMatrix counters =
        loadArray(checkpoint, "optimizer", {.kind = ArrayKind::Coefficients, .rows = 1, .columns = 2});
    learning::Adam::State state{.completedSteps = static_cast<int>(counters(0)), .averageNorm = counters(1)};
    if (state.completedSteps < 0) {
        throw Error("the array optimizer holds a negative step count");
    }
    for (ArrayDescription array : getArrayDescriptions()) {
        array.kind = ArrayKind::Coefficients;
        if (state.completedSteps > 0) {
            state.means.push_back(loadArray(checkpoint, array.name + "_mean", array));
            state.meanSquares.push_back(loadArray(checkpoint, array.name + "_mean_square", array));
        }
    }
    return state;
}

} // namespace

struct Pretrainer::State {
    const SegmentSource& validation;
    TaskContext taskContext;
    ExamplePool pool;
    NetworkTrainer trainer;
    std::vector<Example> validationExamples;
};

Pretrainer::Pretrainer(const SegmentSource& training, const SegmentSource& validation,
                       const PretrainingOptions& options, const Arrays& checkpoint, const TaskContext& taskContext) {
    Weights weights = checkpoint.empty() ? makeInitialWeights(training, options.seed, taskContext)
                                         : readCheckpointWeights(checkpoint);
    state_ = std::make_unique<State>(
        validation, taskContext, makePretrainingPool(training, options.seed),
        NetworkTrainer(std::move(weights), makePretrainingOptions(options.stepCount), taskContext));
    if (!checkpoint.empty()) {
        state_->trainer.getOptimizer().setState(readOptimizerState(checkpoint));
    }
}

Pretrainer::~Pretrainer() = default;

int Pretrainer::getCompletedStepCount() const {
    return state_->trainer.getOptimizer().getState().completedSteps;
}

double Pretrainer::runStep() {
    return state_->trainer.runStep(state_->pool);
}

double Pretrainer::computeValidationLoss() {
    if (state_->validationExamples.empty()) {
        state_->validationExamples =
            makeValidationExamples(state_->validation, pretrainingValidationCount, {}, state_->taskContext);
    }
    return state_->trainer.computeMeanLoss(state_->validationExamples);
}

Arrays Pretrainer::makeCheckpoint() const {
    const learning::Adam::State& optimizer = state_->trainer.getOptimizer().getState();
    Arrays arrays(state_->trainer.getWeights().begin(), state_->trainer.getWeights().end());
    arrays["optimizer"] = Eigen::RowVector2f(static_cast<float>(optimizer.completedSteps), optimizer.averageNorm);
    for (const auto& [array, mean, meanSquare] :
         std::views::zip(getArrayDescriptions(), optimizer.means, optimizer.meanSquares)) {
        arrays[array.name + "_mean"] = mean;
        arrays[array.name + "_mean_square"] = meanSquare;
    }
    return arrays;
}

Model Pretrainer::makeModel() const {
    Model model{.settings = makeUniversalSettings()};
    storeWeights(state_->trainer.getWeights(), model);
    return model;
}

} // namespace sunder::universal
