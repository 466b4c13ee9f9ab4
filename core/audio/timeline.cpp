#include "core/audio/timeline.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

/// The minimum step in the timestamp offset that counts as a gap. It exceeds the rounding error of timestamps.
constexpr double minStepSeconds = 0.004;

/// The maximum accumulated jitter and clock drift. Above it, silence is inserted to restore the synchronization.
constexpr double maxDriftSeconds = 0.1;

/// Fewer blocks than this cannot distinguish a small step from jitter.
constexpr std::size_t minConfirmingBlockCount = 4;

/// A longer jump backward is a clock reset.
constexpr double maxOverlapSeconds = 1;

constexpr double maxPaddingSeconds = 0.3;

double computeBlockSeconds(const DecodedBlock& block) {
    return static_cast<double>(block.getLength()) / block.format.rateHz;
}

} // namespace

void Timeline::push(DecodedBlock block, double timestampSeconds) {
    endSeconds_ = timestampSeconds + computeBlockSeconds(block);
    queue_.push_back({std::move(block), timestampSeconds});
}

void Timeline::finish() {
    if (!options_.endSeconds || endSeconds_ - *options_.endSeconds > maxPaddingSeconds) {
        return;
    }
    for (auto& [block, timestampSeconds] : queue_) {
        const Index length = std::llround((*options_.endSeconds - timestampSeconds) * block.format.rateHz);
        block.samples.resize(std::clamp<Index>(length, 0, block.getLength()) * block.format.channelCount);
    }
    std::erase_if(queue_, [](const Entry& entry) { return entry.block.samples.empty(); });
}

std::optional<DecodedBlock> Timeline::pop() {
    if (queue_.empty()) {
        return std::nullopt;
    }
    const auto [offset, maxOffset] = computeOffsetRange();
    const bool isFirst = recentOffsets_.empty();
    const double step = offset - (isFirst ? 0 : std::ranges::max(recentOffsets_));
    const bool isConfirmed = queue_.size() >= minConfirmingBlockCount;
    auto [block, timestampSeconds] = std::move(queue_.front());
    queue_.pop_front();

    const bool isDamaged = block.discontinuity == Discontinuity::Damage;
    const double blockOffset = timestampSeconds - outputSeconds_;
    if (offset > options_.maxGapSeconds || maxOffset < -maxOverlapSeconds) {
        outputSeconds_ = timestampSeconds;
        block.discontinuity = isFirst || isDamaged ? block.discontinuity : Discontinuity::ClockReset;
        recentOffsets_.clear();
    } else if (offset > maxDriftSeconds || (std::min(offset, step) > minStepSeconds && (isConfirmed || isDamaged))) {
        // The minimum offset is biased by rounding, so it is used only where the timestamps jitter.
        block.gapLength = computeGapLength(block, blockOffset - offset < minStepSeconds ? blockOffset : offset);
        block.discontinuity = isDamaged ? Discontinuity::Damage
                              : isFirst ? Discontinuity::LateStart
                                        : Discontinuity::TimestampGap;
        outputSeconds_ += static_cast<double>(block.gapLength) / block.format.rateHz;
        recentOffsets_.clear();
    }
    recentOffsets_.push_back(timestampSeconds - outputSeconds_);
    if (recentOffsets_.size() > windowBlockCount) {
        recentOffsets_.pop_front();
    }
    outputSeconds_ += computeBlockSeconds(block);
    return std::move(block);
}

std::pair<double, double> Timeline::computeOffsetRange() const {
    double minOffset = std::numeric_limits<double>::infinity();
    double maxOffset = -minOffset;
    for (double seconds = outputSeconds_; const Entry& entry : queue_) {
        minOffset = std::min(minOffset, entry.timestampSeconds - seconds);
        maxOffset = std::max(maxOffset, entry.timestampSeconds - seconds);
        seconds += computeBlockSeconds(entry.block);
    }
    return {minOffset, maxOffset};
}

/// Lost packets have the length of their neighbors, which is more exact than rounded timestamps.
Index Timeline::computeGapLength(const DecodedBlock& block, double offsetSeconds) const {
    const double blockSeconds = computeBlockSeconds(block);
    const double wholeBlocksSeconds = std::round(offsetSeconds / blockSeconds) * blockSeconds;
    const bool isWholeBlocks =
        !recentOffsets_.empty() && std::abs(wholeBlocksSeconds - offsetSeconds) <= options_.resolutionSeconds;
    return std::llround((isWholeBlocks ? wholeBlocksSeconds : offsetSeconds) * block.format.rateHz);
}

} // namespace sunder
