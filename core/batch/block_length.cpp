#include "core/batch/block_length.h"

#include <algorithm>
#include <cmath>

namespace sunder {

Index computeBlockLength(const StftConfig& stft, int rateHz, int channelCount, int contextFrameCount) {
    // The limits are totals over all channels.
    const auto limitLength = [&](Index frameCount, Index maxModelRateSamples, Index maxInputSamples) {
        const Index modelRateLength = std::min(frameCount * stft.getHopSamples(), maxModelRateSamples / channelCount);
        return std::min<Index>(std::lround(static_cast<double>(modelRateLength) * rateHz / stft.rateHz),
                               maxInputSamples / channelCount);
    };
    const Index parallelFrameCount = std::min(4096, (1 << 19) / stft.getHopSamples());
    // The context lies on both sides, so it adds 2 / 18 to the work. These limits allow that for Universal on 5
    // channels.
    constexpr Index framesPerContextFrame = 18;
    return std::max(limitLength(parallelFrameCount, 1 << 20, 1 << 21),
                    limitLength(framesPerContextFrame * contextFrameCount, 1 << 23, 3 << 23));
}

} // namespace sunder
