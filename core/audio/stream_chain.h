#pragma once

#include "core/audio/format_converter.h"

namespace sunder {

/// Reads the blocks of all streams in an input, converts them to the first stream's rate and channel count, and records
/// defects. Every failure throws an Error that names the input, which must outlive this object.
class StreamChain {
public:
    /// `trackNumber` counts from 1, and 0 is the default track.
    StreamChain(InputFile& input, int trackNumber);

    [[nodiscard]] const StreamFormat& getFormat() const { return format_; }
    [[nodiscard]] const Tags& getTags() const { return tags_; }
    [[nodiscard]] const std::vector<AudioTrack>& getTracks() const { return tracks_; }
    [[nodiscard]] int getTrackNumber() const { return trackNumber_; }
    [[nodiscard]] std::optional<Index> getExpectedLength() const { return expectedLength_; }

    /// The next block, or nullopt at the end.
    std::optional<DecodedBlock> readBlock();

    /// Moves to `position` or an earlier one if that is exact and faster than decoding. Returns the new position.
    Index seekAtOrBefore(Index position);

    /// The defects between the sample positions `begin` and `end`, as clauses whose subject is the input.
    [[nodiscard]] std::vector<std::string> listWarnings(Index begin, Index end) const;

private:
    enum class EventKind { Damage, TimestampGap, ClockReset, FormatChange, Truncation, UnreadableStream };

    struct Event {
        EventKind kind;
        Index position;
        Index length = 0;
    };

    std::unique_ptr<Decoder> openStream(std::int64_t offset);
    void addLaterStreamLengths();
    std::optional<DecodedBlock> decodeBlock();
    void convertBlock(DecodedBlock& block);
    [[nodiscard]] std::string formatTimes(EventKind kind, Index begin, Index end) const;

    InputFile& input_;
    int requestedTrack_;
    std::unique_ptr<Decoder> decoder_;
    StreamFormat format_;
    Tags tags_;
    std::vector<AudioTrack> tracks_;
    int trackNumber_;
    std::optional<Index> expectedLength_;

    std::optional<FormatConverter> converter_;
    StreamFormat blockFormat_;
    std::optional<DecodedBlock> deferredBlock_; ///< deferred while the converter is flushed
    Index position_ = 0;
    std::vector<Event> events_;
    bool hasStarted_ = false;
    bool hasStaleHeader_ = false;
    bool isTruncated_ = false;
};

} // namespace sunder
