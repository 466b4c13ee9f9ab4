#pragma once

#include "core/base/task_context.h"
#include "core/dataset/voice_augmentation.h"
#include "core/model/config.h"

namespace sunder {

/// Each basis's sparsity in separation, in the order of BasisLayout. Noise bases that would take over a fixed fraction
/// of the power of unseen voices get a higher one. Unseen voices are simulated by raising the pitch of `speech`.
/// `model` has its dictionaries, settings and covered band, and was trained with `config` and `augmentation`.
Eigen::RowVectorXf calibrateBasisPenalties(const Model& model, const Clips& speech, const TrainingConfig& config,
                                           const VoiceAugmentation& augmentation, const TaskContext& taskContext = {});

} // namespace sunder
