#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <optional>
#include <span>
#include <vector>

namespace sunder {

struct AudioLevel {
    std::optional<double> lufs; ///< integrated loudness to ITU-R BS.1770; digital silence has none
    float peak = 0;             ///< the largest sample magnitude
};

/// Measures a Signal, or a Matrix with a column for each channel. A gain on `samples` changes the loudness by exactly
/// that gain, and audio shorter than the standard's 400 ms block is measured as if it were looped. It filters every
/// sample, so call it on a worker thread. Throws Error if `rateHz` is below 8000.
AudioLevel measureLevel(const Eigen::Ref<const Matrix>& samples, int rateHz, const TaskContext& taskContext = {});

/// The maximum sample magnitude after loudness matching. It leaves 1 dB of headroom for inter-sample peaks.
constexpr float matchedPeakCeiling = 0.891F;

/// Returns the gain that brings each of `levels` to `targetLufs`, which defaults to the first non-silent loudness. If a
/// peak would exceed matchedPeakCeiling, all gains are reduced by the same factor. Silence has gain 1.
std::vector<float> computeMatchingGains(std::span<const AudioLevel> levels, std::optional<double> targetLufs = {});

} // namespace sunder
