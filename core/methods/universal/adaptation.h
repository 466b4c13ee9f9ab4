#pragma once

#include "core/model/model.h"
#include "core/model/trainer.h"

namespace sunder::universal {

inline constexpr int defaultAdaptationSteps = 60;

/// The peak memory of adaptModel().
std::uint64_t estimateAdaptationBytes();

/// Continues the training of `model` for `stepCount` steps on mixtures of `audio`. It keeps the weights with the lowest
/// validation loss, which may be the initial ones, and records the losses in Model::refinement from step 0 on.
void adaptModel(Model& model, const RefinementAudio& audio, int stepCount, const TrainingConfig& config,
                const TrainingObserver& observer, const TaskContext& taskContext);

} // namespace sunder::universal
