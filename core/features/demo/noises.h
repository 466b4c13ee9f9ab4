#pragma once

#include "core/base/matrix.h"

#include <cstdint>

namespace sunder {

/// Synthesizes a small engine of varying speed: harmonics that glide through the frequency range of speech, plus
/// exhaust hiss. Each seed gives another realization of the same process. The RMS level is -26 dBFS.
Signal synthesizeEngineNoise(double seconds, std::uint64_t seed, int rateHz);

} // namespace sunder
