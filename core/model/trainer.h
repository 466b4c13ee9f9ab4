#pragma once

#include "core/base/task_context.h"
#include "core/model/config.h"
#include "core/nmf/history.h"

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>

namespace sunder {

struct Model;
struct SourceFrames;
struct TrainingRun;

// The ways in which a method can train. Every function is pure: the pipeline prepares its input and caches its result.

/// The method trains nothing, and its model holds only settings.
struct NoTrainer {};

/// Each dictionary depends on its own weight alone, so a grid of two weights costs one training for each value.
struct IndependentTrainer {
    /// The keys of the speech and the noise dictionary's weights. An empty key gives the weight 0.
    std::array<std::string_view, 2> weightKeys;
    TrainedDictionary (*train)(const SourceFrames& frames, Source source, double weight, const TrainingRun& run);
};

/// Both dictionaries come from one optimization. The speech dictionary is returned first.
struct JointTrainer {
    std::array<TrainedDictionary, 2> (*train)(const SourceFrames& frames, const TrainingConfig& config,
                                              const TrainingRun& run);
};

/// Each source's audio, concatenated and split into two parts.
struct RefinementAudio {
    const Signal& trainingSpeech;
    const Signal& trainingNoise;
    const Signal& validationSpeech;
    const Signal& validationNoise;
};

/// Starts from the dictionaries that `initialMethod` gives on the training part of the audio.
struct RefiningTrainer {
    Method initialMethod;
    double validationFraction;

    /// The peak memory of `refine`.
    std::uint64_t (*estimateBytes)(const TrainingConfig& config);

    /// The time of both steps, as a multiple of the time to train one dictionary.
    double (*estimateRelativeCost)(const TrainingConfig& config);

    /// Replaces the initial dictionaries in `model`, and adds the method's other arrays.
    std::function<void(Model& model, const RefinementAudio& audio, const TrainingConfig& config,
                       const TrainingObserver& observer, const TaskContext& taskContext)>
        refine;
};

/// Starts from the built-in model, which is also the result if there is no noise or the step count is 0. Without
/// training speech, the adaptation uses the built-in speech.
struct AdaptingTrainer {
    std::string_view stepCountKey;
    double validationFraction;

    /// The time of one step, as a multiple of the time to train one dictionary.
    double relativeCostPerStep;

    /// The peak memory of `adapt`.
    std::uint64_t (*estimateBytes)();

    void (*adapt)(Model& model, const RefinementAudio& audio, int stepCount, const TrainingConfig& config,
                  const TrainingObserver& observer, const TaskContext& taskContext);
};

using Trainer = std::variant<NoTrainer, IndependentTrainer, JointTrainer, RefiningTrainer, AdaptingTrainer>;

} // namespace sunder
