#pragma once

#include "core/base/matrix.h"

/// The limits on input audio. docs/limits.md lists the same values.
namespace sunder::audioLimits {

constexpr int maxChannels = 64;
constexpr int minRateHz = 1000;
constexpr int maxRateHz = 768'000;
constexpr int maxHours = 100;

/// Integer samples stored as floats reach 2^31. Far above that, squares and sums would overflow.
constexpr float maxSampleValue = 1e12F;

/// The total over all channels, for a recording that is loaded into memory. Streaming has no such limit.
constexpr Index maxSamplesInMemory = Index{1} << 30U;

} // namespace sunder::audioLimits
