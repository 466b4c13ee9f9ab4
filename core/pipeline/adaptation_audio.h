#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"
#include "core/pipeline/cache.h"

namespace sunder {

/// One source's audio, concatenated, in two parts.
struct JoinedSplit {
    ClipPtr training;
    ClipPtr validation;
};

/// Holds out about `validationFraction` of `clips`, from their whole duration. Neither part is digital silence.
/// `clips` must satisfy hasTrainingDuration().
JoinedSplit splitAdaptationAudio(const Clips& clips, double validationFraction);

/// The training and the validation voices of findBuiltInSpeech(), decoded once for each `cache`.
JoinedSplit loadBuiltInSpeechSplit(int rateHz, Cache& cache, const TaskContext& taskContext);

} // namespace sunder
