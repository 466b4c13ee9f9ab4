#pragma once

#include "core/audio/data_chunk.h"
#include "core/audio/metadata.h"
#include "core/base/matrix.h"

#include <memory>
#include <optional>

namespace sunder {

struct StreamFormat {
    int rateHz = 0;
    int channelCount = 0;
    std::uint32_t channelMask = 0; ///< as in AudioMetadata

    bool operator==(const StreamFormat&) const = default;
};

/// Why a block does not directly follow the previous one.
enum class Discontinuity {
    None,
    LateStart,    ///< the video or another track starts earlier
    TimestampGap, ///< the container has no audio for an interval
    ClockReset,   ///< the timestamps jump, and the jump is not a gap
    Damage
};

/// A damaged stream whose first intact block is later than this was cut from a longer one, and gets no leading silence.
inline constexpr Index maxLeadingGapSeconds = 10;

struct DecodedBlock {
    StreamFormat format;
    Discontinuity discontinuity = Discontinuity::None;
    Index gapLength = 0;        ///< samples of silence before `samples`; 0 if none is missing or the count is unknown
    std::vector<float> samples; ///< interleaved, in WAV's channel order

    [[nodiscard]] Index getLength() const { return std::ssize(samples) / format.channelCount; }
};

/// Decodes one stream for AudioReader. A concatenated file contains several streams in sequence. A decoder runs the
/// same code for a file and a pipe.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// The next block, or nullopt at the end.
    virtual std::optional<DecodedBlock> decodeBlock() = 0;

    /// Before the first block, moves to `position` or to an earlier one from which decoding gives the same samples as
    /// decoding from the start. Returns that position. Requires a seekable input. Blocks before `position` may then
    /// contain zeros instead of their samples.
    virtual Index seekAtOrBefore(Index /*position*/) { return 0; }

    /// The input offset of the next stream. In a pipe it is known only after the last block.
    virtual std::optional<std::int64_t> findNextStream() { return nextStreamOffset; }

    StreamFormat format; ///< the format of the first block
    Tags tags;
    std::vector<AudioTrack> tracks;               ///< empty if the format has only one
    int trackNumber = 1;                          ///< 1-based
    std::optional<Index> expectedLength;          ///< the sample count from the header, or an estimate
    std::optional<std::int64_t> nextStreamOffset; ///< if it is known before decoding

    // These are final once decodeBlock() has reached the end.
    bool isTruncated = false;
    bool hasStaleHeader = false; ///< the audio is longer than the header declares
};

// Each function returns null if its library cannot decode the stream.

/// Uncompressed samples only.
std::unique_ptr<Decoder> openPcmDecoder(InputFile& input, DataChunk chunk);

std::unique_ptr<Decoder> openFlacDecoder(const InputRange& range);

/// Ogg with one Vorbis or Opus stream and no other.
std::unique_ptr<Decoder> openOggDecoder(const InputRange& range);

/// Requires a seekable input.
std::unique_ptr<Decoder> openSndfileDecoder(InputRange range);

/// Whether libsndfile recognizes the bytes at `offset`. It reads a bounded part of a pipe.
bool isSndfileFormat(InputFile& input, std::int64_t offset);

/// Spools a pipe whose format needs random access. `trackNumber` counts from 1, and 0 is the default track. Throws
/// Error if that track does not exist or has no decoder.
std::unique_ptr<Decoder> openFfmpegDecoder(const InputRange& range, int trackNumber);

/// Chooses the decoder for the stream at `offset` by its signature. Null if there is none. Throws Error or Cancelled.
std::unique_ptr<Decoder> openDecoder(InputFile& input, std::int64_t offset, int trackNumber);

/// Whether the MP3 frame at `position` is a header that declares the stream's length, which a live stream lacks.
bool hasMp3LengthHeader(InputRange& range, std::int64_t position);

/// The offset of the stream after the FLAC, Ogg or MP3 stream at `offset`, found without decoding. Spools a pipe.
std::optional<std::int64_t> findStreamAfter(InputFile& input, std::int64_t offset);

/// Throws an Error that names `input` unless `trackNumber` is 0 or at most `trackCount`.
void validateTrackNumber(const InputFile& input, int trackNumber, int trackCount);

} // namespace sunder
