#include "core/methods/refined/refined.h"

#include "core/methods/common/dictionary_method.h"
#include "core/methods/refined/refined_model.h"
#include "core/methods/refined/refinement.h"
#include "core/model/arrays.h"

namespace sunder {
namespace {

int getStepCount(const TrainingConfig& config) {
    return static_cast<int>(config.parameters.at("refinement_steps"));
}

RefiningTrainer makeRefinedTrainer(const refined::Hyperparameters& hyperparameters) {
    const auto refineModel = [hyperparameters](Model& model, const RefinementAudio& audio, const TrainingConfig& config,
                                               const TrainingObserver& observer, const TaskContext& taskContext) {
        refined::Refinement refinement =
            refined::refineDictionaries({.dictionaries = concatenateDictionaries(model),
                                         .training = {audio.trainingSpeech, audio.trainingNoise},
                                         .validation = {audio.validationSpeech, audio.validationNoise},
                                         .steps = getStepCount(config),
                                         .seed = config.options.seed,
                                         .precision = config.options.precision,
                                         .hyperparameters = hyperparameters,
                                         .onLoss = observer.onRefinement},
                                        taskContext);
        storeRefinedWeights(refinement.weights, model);
        model.refinement = std::move(refinement.losses);
    };
    const auto estimateBytes = [](const TrainingConfig& config) {
        return refined::estimateRefinementBytes(config.stft.getBinCount(), 2 * Index{config.options.rank});
    };
    const auto estimateRelativeCost = [](const TrainingConfig& config) {
        constexpr double costPerStep = 0.018;
        return 2 + costPerStep * getStepCount(config);
    };
    return {.initialMethod = Method::Cre,
            .validationFraction = 0.08,
            .estimateBytes = estimateBytes,
            .estimateRelativeCost = estimateRelativeCost,
            .refine = refineModel};
}

} // namespace

MethodDescriptor describeRefined(const refined::Hyperparameters& hyperparameters) {
    return completeDictionaryMethod(
        {.method = Method::Refined,
         .key = "refined",
         .label = "Refined (beyond the paper)",
         .summary = "Starts from CRE, then trains the dictionaries through the separation itself.",
         .windowSeconds = 0.096,
         .parameterKeys = {"lambda_s", "lambda_n", "refinement_steps"},
         // Refinement cancels the effect of the initial weights, so the step count is the useful axis.
         .fallbackAxis = {"refinement_steps", {40, 150, 300, 600}},
         .trainer = makeRefinedTrainer(hyperparameters),
         .validateArrays = [](const Model& model) { loadRefinedWeights(model); },
         .makeEstimator = makeRefinedEstimator,
         .hasOwnLimiter = true});
}

} // namespace sunder
