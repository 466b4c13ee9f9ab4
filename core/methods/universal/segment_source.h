#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

#include <functional>

namespace sunder::universal {

/// The audio from which training mixes its examples. Each function returns `sampleCount` finite samples at `rateHz`, at
/// any level, depends only on its arguments, and is thread-safe.
struct SegmentSource {
    std::function<Signal(Index sampleCount, Random random)> makeSpeech;
    std::function<Signal(Index sampleCount, Random random)> makeNoise;
};

} // namespace sunder::universal
