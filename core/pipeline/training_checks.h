#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"
#include "core/pipeline/cache.h"

// Checks of the audio that a model is trained and tested on.
namespace sunder {

/// The minimum duration of each source, not counting digital silence.
inline constexpr double minTrainingSeconds = 1;

[[nodiscard]] bool hasTrainingDuration(const Clips& clips);

/// Throws an Error that names the first clip and both durations unless hasTrainingDuration(). `clips` is not empty.
void requireTrainingDuration(const Clips& clips, Source source);

/// The decoder's warnings, and one for each noise clip in which somebody speaks.
std::vector<std::string> findTrainingWarnings(const TrainingSet& training, Cache& cache,
                                              const TaskContext& taskContext = {});

/// The name of a training file that has audio in common with `test`, if there is one. The clips of `training` are
/// compared by content, and the files that `model` records by their hashes.
std::optional<std::string> findTrainingOverlap(const ClipPtr& test, const TrainingSet& training, const Model& model,
                                               Cache& cache, const TaskContext& taskContext = {});

} // namespace sunder
