#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

namespace sunder::learning {

/// Returns `count` samples from a random offset in `source`, wrapping at its end. They are resampled to a random speed,
/// passed through a random biquad filter and scaled to unit L2 norm.
Signal sampleAugmentedSegment(const Signal& source, Index count, double speedRange, double filterCoefficientRange,
                              Random& random);

} // namespace sunder::learning
