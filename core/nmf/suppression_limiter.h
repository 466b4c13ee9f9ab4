#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

namespace sunder {

/// The limiter's output for a frame depends on this many frames on each side.
inline constexpr int limiterContextFrames = 31;

/// Moves `mask` toward 1 where it removes so little of `V` that the removed signal is mostly speech. `threshold` is the
/// removed fraction of the local power at which half of the suppression is undone.
void limitSuppression(const Matrix& V, Matrix& mask, double threshold, const TaskContext& taskContext);

} // namespace sunder
