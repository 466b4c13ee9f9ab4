#include "core/audio/segment_reader.h"

#include "core/audio/limits.h"
#include "core/base/error.h"

#include <format>
#include <utility>

namespace sunder {

SegmentReader::SegmentReader(const std::filesystem::path& file, Options options, TaskContext taskContext)
    : reader_(file, taskContext.stopToken, options.trackNumber), file_(file), range_(options.range),
      taskContext_(std::move(taskContext)), activity_(std::move(options.activity)) {
    const std::optional<TimeRange>& range = range_;
    if (!range) {
        return;
    }
    const bool isValidRange = range->startSeconds >= 0 && range->endSeconds > range->startSeconds;
    if (!isValidRange) {
        throwRangeError("is empty or starts before 0");
    }
    firstSample_ = convertToSampleIndex(range->startSeconds);
    length_ = std::max<Index>(1, convertToSampleIndex(range->endSeconds) - firstSample_);
}

std::optional<Index> SegmentReader::expectedLength() const {
    return reader_.expectedLength().transform(
        [&](Index fileLength) { return std::clamp<Index>(fileLength - firstSample_, 0, length_); });
}

Matrix SegmentReader::read(Index count) {
    const auto expected = static_cast<double>(expectedLength().value_or(0));
    taskContext_.reportProgress(activity_, expected > 0 ? std::min(1.0, static_cast<double>(position_) / expected) : 0);
    if (!std::exchange(hasSkipped_, true)) {
        reader_.skip(firstSample_);
    }
    Matrix block = reader_.read(std::min(count, length_ - position_));
    position_ += block.rows();
    if (position_ == 0 && range_) {
        throwRangeError("starts after the end of the file");
    }
    return block;
}

std::string SegmentReader::getWarning() const {
    const bool exceedsFileEnd = range_ && length_ - position_ > rateHz() / 10;
    if (!exceedsFileEnd) {
        return reader_.getWarning();
    }
    return appendWarning(reader_.getWarning(), file_,
                         std::format("ends at {:.3f} s, before the end of the time range from {:g} to {:g} s",
                                     static_cast<double>(reader_.position()) / rateHz(), range_->startSeconds,
                                     range_->endSeconds));
}

Index SegmentReader::convertToSampleIndex(double seconds) const {
    return std::llround(std::min(seconds, 3600.0 * audioLimits::maxHours) * rateHz());
}

void SegmentReader::throwRangeError(const char* cause) const {
    throw Error(file_,
                std::format("the time range from {:g} to {:g} s {}", range_->startSeconds, range_->endSeconds, cause));
}

} // namespace sunder
