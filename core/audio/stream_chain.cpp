#include "core/audio/stream_chain.h"

#include "core/audio/limits.h"
#include "core/base/error.h"

#include <format>
#include <utility>

namespace sunder {
namespace {

void validateFormat(const StreamFormat& format, const std::filesystem::path& file) {
    using namespace audioLimits;
    if (format.channelCount < 1 || format.channelCount > maxChannels) {
        throw Error(file, std::format("has {} channels, and the limit is {}", format.channelCount, maxChannels));
    }
    if (format.rateHz < minRateHz || format.rateHz > maxRateHz) {
        throw Error(file, std::format("has a sample rate of {} Hz, outside the limits of {} to {} Hz", format.rateHz,
                                      minRateHz, maxRateHz));
    }
}

void validateLength(Index length, int rateHz, const std::filesystem::path& file) {
    if (const double hours = static_cast<double>(length) / rateHz / 3600; hours > audioLimits::maxHours) {
        throw Error(file, std::format("declares a duration of {:.0f} hours, and the limit is {}", hours,
                                      audioLimits::maxHours));
    }
}

const char* describeUnreadableInput(InputFile& input) {
    const std::string header = input.peek(0, 8);
    if (input.getSize() == 0) {
        return "is empty";
    }
    return header.ends_with("ftyp")
               ? "is an MP4 or M4A file that is truncated before its index, or has no audio track"
               : "contains no audio that can be decoded: it has an unsupported format, is damaged or has no samples";
}

Index convertLength(Index length, int fromHz, int toHz) {
    return (length * toHz + fromHz / 2) / fromHz;
}

} // namespace

StreamChain::StreamChain(InputFile& input, int trackNumber)
    : input_(input), requestedTrack_(trackNumber), decoder_(openStream(0)) {
    if (!decoder_) {
        throw Error(input.getName(), describeUnreadableInput(input));
    }
    blockFormat_ = format_ = decoder_->format;
    tags_ = decoder_->tags;
    tracks_ = decoder_->tracks;
    trackNumber_ = decoder_->trackNumber;
    expectedLength_ = decoder_->expectedLength;
    if (input.isSeekable()) {
        addLaterStreamLengths();
    }
}

std::unique_ptr<Decoder> StreamChain::openStream(std::int64_t offset) {
    std::unique_ptr<Decoder> decoder = openDecoder(input_, offset, requestedTrack_);
    if (decoder) {
        validateFormat(decoder->format, input_.getName());
        validateLength(decoder->expectedLength.value_or(0), decoder->format.rateHz, input_.getName());
    }
    return decoder;
}

void StreamChain::addLaterStreamLengths() {
    for (auto offset = decoder_->findNextStream(); offset && expectedLength_;) {
        const std::unique_ptr<Decoder> decoder = openStream(*offset);
        if (!decoder || !decoder->expectedLength) {
            expectedLength_.reset();
            return;
        }
        *expectedLength_ += convertLength(*decoder->expectedLength, decoder->format.rateHz, format_.rateHz);
        validateLength(*expectedLength_, format_.rateHz, input_.getName());
        offset = decoder->findNextStream();
    }
}

std::optional<DecodedBlock> StreamChain::readBlock() {
    hasStarted_ = true;
    std::optional<DecodedBlock> block = deferredBlock_ ? std::exchange(deferredBlock_, std::nullopt) : decodeBlock();
    if (converter_ && (!block || block->format != blockFormat_ || block->gapLength > 0)) {
        deferredBlock_ = std::exchange(block, DecodedBlock{.format = format_, .samples = converter_->flush()});
        converter_.reset();
    } else if (block) {
        convertBlock(*block);
    } else {
        return std::nullopt;
    }
    using enum Discontinuity;
    if (block->discontinuity != None && block->discontinuity != LateStart) {
        events_.push_back({block->discontinuity == Damage         ? EventKind::Damage
                           : block->discontinuity == TimestampGap ? EventKind::TimestampGap
                                                                  : EventKind::ClockReset,
                           position_, block->gapLength});
    }
    if (block->gapLength > 0) {
        validateLength(position_ + block->gapLength, format_.rateHz, input_.getName());
    }
    position_ += block->gapLength + block->getLength();
    return block;
}

std::optional<DecodedBlock> StreamChain::decodeBlock() {
    while (decoder_) {
        std::optional<DecodedBlock> block = decoder_->decodeBlock();
        input_.throwIfFailed();
        if (block) {
            return block;
        }
        hasStaleHeader_ = hasStaleHeader_ || decoder_->hasStaleHeader;
        const std::optional<std::int64_t> nextOffset = decoder_->findNextStream();
        if (!nextOffset) {
            isTruncated_ = decoder_->isTruncated;
        } else if (decoder_->isTruncated) {
            events_.push_back({EventKind::Truncation, position_});
        }
        decoder_ = nextOffset ? openStream(*nextOffset) : nullptr;
        for (auto offset = nextOffset; offset && !decoder_; decoder_ = offset ? openStream(*offset) : nullptr) {
            events_.push_back({EventKind::UnreadableStream, position_});
            offset = findStreamAfter(input_, *offset);
        }
    }
    if (position_ == 0 && isTruncated_) {
        throw Error(input_.getName(), "is truncated before its first sample");
    }
    return std::nullopt;
}

void StreamChain::convertBlock(DecodedBlock& block) {
    const StreamFormat source = block.format;
    const StreamFormat previous = std::exchange(blockFormat_, source);
    if (source.rateHz != previous.rateHz || source.channelCount != previous.channelCount) {
        validateFormat(source, input_.getName());
        events_.push_back({EventKind::FormatChange, position_});
    }
    validateLength(block.gapLength, source.rateHz, input_.getName());
    if (source.rateHz != format_.rateHz || source.channelCount != format_.channelCount) {
        if (!converter_) {
            converter_.emplace(input_.getName(), source, format_);
        }
        const auto* interleaved = reinterpret_cast<const std::uint8_t*>(block.samples.data());
        block.samples = converter_->convert(&interleaved, static_cast<int>(block.getLength()));
        block.gapLength = convertLength(block.gapLength, source.rateHz, format_.rateHz);
    }
    block.format = format_;
}

Index StreamChain::seekAtOrBefore(Index position) {
    if (!std::exchange(hasStarted_, true) && input_.isSeekable()) {
        position_ = decoder_->seekAtOrBefore(position);
        input_.throwIfFailed();
    }
    return position_;
}

std::string StreamChain::formatTimes(EventKind kind, Index begin, Index end) const {
    constexpr int maxListedCount = 5;
    const auto toSeconds = [&](Index position) { return static_cast<double>(position) / format_.rateHz; };
    std::string text;
    int count = 0;
    for (const Event& event : events_) {
        const bool overlaps = event.position < end && event.position + std::max<Index>(1, event.length) > begin;
        const bool isFinal = event.position == end && !decoder_;
        if (event.kind == kind && (overlaps || isFinal) && ++count <= maxListedCount) {
            text += text.empty() ? "" : ", ";
            text += event.length > 0 ? std::format("from {:.3f} to {:.3f} s", toSeconds(event.position),
                                                   toSeconds(event.position + event.length))
                                     : std::format("at {:.3f} s", toSeconds(event.position));
        }
    }
    return count > maxListedCount ? std::format("{} and at {} later positions", text, count - maxListedCount) : text;
}

std::vector<std::string> StreamChain::listWarnings(Index begin, Index end) const {
    std::vector<std::string> warnings;
    if (tracks_.size() > 1 && requestedTrack_ == 0) {
        warnings.push_back(std::format("has {} audio tracks, and track {} is used (sunder-cli info lists them, and "
                                       "separate --track selects one)",
                                       tracks_.size(), trackNumber_));
    }
    if (hasStaleHeader_) {
        warnings.emplace_back("has a wrong size in its header, which declares less audio than it holds; all is used");
    }
    const auto addWarning = [&](EventKind kind, std::format_string<const std::string&> pattern) {
        if (const std::string times = formatTimes(kind, begin, end); !times.empty()) {
            warnings.push_back(std::format(pattern, times));
        }
    };
    addWarning(EventKind::Damage, "is damaged {}; audio that is known to be missing is replaced by silence");
    addWarning(EventKind::TimestampGap, "has a gap in its timestamps {}, which is filled with silence");
    addWarning(EventKind::ClockReset, "has a jump in its timestamps {}, where the parts are joined without a gap");
    addWarning(EventKind::FormatChange, "changes its rate or channel count {}; all is converted to those of its start");
    addWarning(EventKind::Truncation, "has a stream that is cut off {}, where the next one starts");
    addWarning(EventKind::UnreadableStream, "has a stream that cannot be decoded {}, which is left out");
    if (isTruncated_ && end == position_) {
        warnings.push_back(std::format("is cut off or damaged after {:.3f} s; the part before that is used",
                                       static_cast<double>(position_) / format_.rateHz));
    }
    return warnings;
}

} // namespace sunder
