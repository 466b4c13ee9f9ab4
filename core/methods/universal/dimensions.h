#pragma once

#include "core/base/matrix.h"

// The dimensions that every Universal model has.
namespace sunder::universal {

inline constexpr int rateHz = 16000;
inline constexpr int windowSamples = 1024;
inline constexpr Index binCount = windowSamples / 2 + 1;

inline constexpr Index speechRank = 64;
inline constexpr Index fixedNoiseRank = 61;

/// The last noise bases. Each is a learned gain for each bin, which multiplies a running estimate of the noise.
inline constexpr Index adaptiveRank = 3;

inline constexpr Index fixedRank = speechRank + fixedNoiseRank;
inline constexpr Index basisCount = fixedRank + adaptiveRank;

} // namespace sunder::universal
