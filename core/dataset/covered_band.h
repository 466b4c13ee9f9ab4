#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"
#include "core/model/protection.h"

namespace sunder {

/// Returns the band in which the long-term spectra of both sources have content, or nullopt if that is the whole
/// spectrum. Neither source may be empty or silent.
std::optional<FrequencyBand> measureCoveredBand(const TrainingSet& training, const TaskContext& taskContext = {});

/// Removes the content of `clip` outside `band`, using the STFT of `config`.
ClipPtr filterToBand(const Clip& clip, FrequencyBand band, const StftConfig& config,
                     const TaskContext& taskContext = {});

} // namespace sunder
