#include "core/features/pretraining/clip_pool.h"

#include "core/features/pretraining/distributions.h"
#include "core/methods/universal/dimensions.h"

#include <algorithm>
#include <cmath>

namespace sunder::pretraining {
namespace {

void appendLengthWeight(std::vector<double>& cumulativeWeights, Index length) {
    cumulativeWeights.push_back((cumulativeWeights.empty() ? 0 : cumulativeWeights.back()) +
                                std::sqrt(static_cast<double>(length)));
}

} // namespace

std::optional<CompactClip> CompactClip::encodeSignal(const Signal& signal, double activeRangeDb) {
    constexpr Index blockSamples = universal::rateHz / 50;
    constexpr float fullScale = 32767;
    const float peak = signal.size() == 0 ? 0 : signal.cwiseAbs().maxCoeff();
    if (peak < 1e-20F) {
        return std::nullopt;
    }
    const Signal scaled = signal * (fullScale / peak);
    Eigen::ArrayXd energies((scaled.size() + blockSamples - 1) / blockSamples);
    for (Index block = 0; block < energies.size(); ++block) {
        const Index first = block * blockSamples;
        energies[block] = scaled.segment(first, std::min(blockSamples, scaled.size() - first)).squaredNorm();
    }
    const double threshold = energies.maxCoeff() * std::pow(10, -activeRangeDb / 10);
    Index firstBlock = 0;
    Index endBlock = energies.size();
    while (energies[firstBlock] < threshold) {
        ++firstBlock;
    }
    while (energies[endBlock - 1] < threshold) {
        --endBlock;
    }
    CompactClip clip;
    clip.samples_ = scaled.array().rint().cast<std::int16_t>();
    clip.activeFirst_ = firstBlock * blockSamples;
    clip.activeLength_ = std::min(endBlock * blockSamples, scaled.size()) - clip.activeFirst_;
    clip.gain_ = static_cast<float>(
        std::sqrt(static_cast<double>(clip.activeLength_) / energies.segment(firstBlock, endBlock - firstBlock).sum()));
    return clip;
}

Signal CompactClip::readSamples(Index first, Index count) const {
    const Index start = activeFirst_ + first;
    const Index begin = std::max<Index>(start, 0);
    const Index end = std::min(start + count, samples_.size());
    Signal result = Signal::Zero(count);
    if (begin < end) {
        result.segment(begin - start, end - begin) = gain_ * samples_.segment(begin, end - begin).cast<float>();
    }
    return result;
}

void ClipPool::addGroup(std::vector<CompactClip> clips) {
    if (clips.empty()) {
        return;
    }
    Group& group = groups_.emplace_back(std::move(clips));
    Index groupLength = 0;
    for (const CompactClip& clip : group.clips) {
        appendLengthWeight(group.cumulativeWeights, clip.getActiveLength());
        groupLength += clip.getActiveLength();
    }
    appendLengthWeight(cumulativeWeights_, groupLength);
    activeSampleCount_ += groupLength;
}

double ClipPool::getActiveSeconds() const {
    return static_cast<double>(activeSampleCount_) / universal::rateHz;
}

std::size_t ClipPool::Group::drawClipIndex(Random& random) const {
    return drawWeightedIndex(random, cumulativeWeights);
}

const ClipPool::Group& ClipPool::drawGroup(Random& random) const {
    return groups_[drawWeightedIndex(random, cumulativeWeights_)];
}

} // namespace sunder::pretraining
