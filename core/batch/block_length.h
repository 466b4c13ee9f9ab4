#pragma once

#include "core/base/matrix.h"
#include "core/dsp/stft_config.h"

namespace sunder {

/// The number of samples of each channel that Separator reads for one block, at the input's `rateHz`. It is enough to
/// occupy many cores, and to keep the frames that are recomputed as an estimator's context under 12% of a block, within
/// a bound on the buffered samples.
Index computeBlockLength(const StftConfig& stft, int rateHz, int channelCount, int contextFrameCount);

} // namespace sunder
