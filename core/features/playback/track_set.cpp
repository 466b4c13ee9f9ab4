#include "core/features/playback/track_set.h"

#include <algorithm>

namespace sunder {
namespace {

float estimatePeak(const float* samples, Index count) {
    constexpr Index blockSamples = 2048;
    constexpr Index blockCount = 512;
    const Index stride = std::max(blockSamples, count / blockCount);
    float peak = 0;
    for (Index first = 0; first < count; first += stride) {
        const Eigen::Map<const Signal> block(samples + first, std::min(blockSamples, count - first));
        peak = std::max(peak, block.cwiseAbs().maxCoeff());
    }
    return peak;
}

template <typename Samples>
PlaybackTrack makeSharedTrack(const std::shared_ptr<const void>& owner, const Samples& samples, float gain) {
    return {.samples = {owner, samples.data()},
            .length = samples.rows(),
            .channels = std::max(1, static_cast<int>(samples.cols())),
            .gain = gain,
            .peak = estimatePeak(samples.data(), samples.size())};
}

} // namespace

PlaybackTrack makePlaybackTrack(const std::shared_ptr<const void>& owner, const Signal& samples, float gain) {
    return makeSharedTrack(owner, samples, gain);
}

PlaybackTrack makePlaybackTrack(const std::shared_ptr<const void>& owner, const Matrix& samples, float gain) {
    return makeSharedTrack(owner, samples, gain);
}

PlaybackTrack makePlaybackTrack(Signal samples, float gain) {
    const auto owner = std::make_shared<const Signal>(std::move(samples));
    return makeSharedTrack(owner, *owner, gain);
}

Index TrackSet::length() const {
    return tracks.empty() ? 0 : std::ranges::max_element(tracks, {}, &PlaybackTrack::length)->length;
}

double TrackSet::seconds() const {
    return rateHz > 0 ? static_cast<double>(length()) / rateHz : 0;
}

} // namespace sunder
