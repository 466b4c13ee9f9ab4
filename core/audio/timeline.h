#pragma once

#include "core/audio/decoder.h"

#include <deque>

namespace sunder {

/// Finds the gaps between decoded blocks from their timestamps. Timestamps are rounded and often jitter, so an offset
/// counts only if the following blocks confirm it. No sample is dropped for an overlap.
class Timeline {
public:
    struct Options {
        double originSeconds = 0;     ///< the timestamp of the output's first sample
        double resolutionSeconds = 0; ///< the unit of the timestamps
        double maxGapSeconds = 0;     ///< a longer jump is a clock reset
        /// The timestamp at which the encoder's padding starts. It is ignored if more than padding follows it.
        std::optional<double> endSeconds;
    };

    explicit Timeline(const Options& options) : options_(options), outputSeconds_(options.originSeconds) {}

    /// Whether push() must be called before pop(), unless the stream has ended.
    [[nodiscard]] bool needsInput() const { return queue_.size() < windowBlockCount; }

    void push(DecodedBlock block, double timestampSeconds);

    /// Marks the end of the stream, and trims the padding.
    void finish();

    /// The oldest block, with its gap set. Returns nullopt if the queue is empty.
    std::optional<DecodedBlock> pop();

    /// The timestamp after the last block that was pushed.
    [[nodiscard]] double getEndSeconds() const { return endSeconds_; }

private:
    static constexpr std::size_t windowBlockCount = 16;

    struct Entry {
        DecodedBlock block;
        double timestampSeconds;
    };

    /// The minimum and maximum amount by which the queued blocks' timestamps are later than their output positions.
    [[nodiscard]] std::pair<double, double> computeOffsetRange() const;
    [[nodiscard]] Index computeGapLength(const DecodedBlock& block, double offsetSeconds) const;

    Options options_;
    std::deque<Entry> queue_;
    std::deque<double> recentOffsets_;
    double outputSeconds_; ///< the timestamp at which the next block continues the output
    double endSeconds_ = outputSeconds_;
};

} // namespace sunder
