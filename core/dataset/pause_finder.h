#pragma once

#include "core/audio/audio.h"
#include "core/base/time_range.h"

#include <cstddef>
#include <vector>

namespace sunder {

inline constexpr double minimumPauseSeconds = 0.3;
inline constexpr std::size_t maximumPauseCount = 32;

/// Returns the time ranges of a recording that hold noise and no speech, in time order: the longest `maximumPauseCount`
/// of those that last `minimumPauseSeconds` or more. They keep a margin from speech and exclude digital silence, so a
/// noise model can be trained on them. `speech` and `noise` are the recording's stems, separated without an attenuation
/// limit. The result does not depend on their common gain, and the time is linear in their length.
/// Throws Error if their lengths differ or `rateHz` is not positive.
std::vector<TimeRange> findPauses(const Signal& speech, const Signal& noise, int rateHz);

} // namespace sunder
