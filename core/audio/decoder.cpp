#include "core/audio/decoder.h"

#include "core/base/error.h"

#include <format>

namespace sunder {
namespace {

using std::string_view_literals::operator""sv;

/// The marker and the STREAMINFO block header, with and without the last-block flag.
const std::vector flacSignatures{"fLaC\0\0\0\x22"sv, "fLaC\x80\0\0\x22"sv};

/// ID3v2.3 and ID3v2.4 tags without flags.
const std::vector id3Signatures{"ID3\x03\0\0\0"sv, "ID3\x04\0\0\0"sv};

/// A page with the beginning-of-stream flag and granule position 0.
constexpr auto oggSignature = "OggS\0\x02\0\0\0\0\0\0\0\0"sv;

/// The position after the beginning-of-stream pages, of which a multiplexed stream has several.
std::int64_t skipInitialOggPages(InputRange& range) {
    constexpr std::size_t headerBytes = 27;
    constexpr std::int64_t maxPosition = 1 << 20;
    std::int64_t position = 0;
    while (position < maxPosition) {
        const std::string header = range.peek(position, headerBytes);
        if (header.size() < headerBytes || !header.starts_with(oggSignature)) {
            break;
        }
        const std::string segmentSizes = range.peek(position + headerBytes, static_cast<unsigned char>(header.back()));
        position += std::ssize(header) + std::ssize(segmentSizes);
        for (const unsigned char size : segmentSizes) {
            position += size;
        }
    }
    return position;
}

/// The stream at `offset`. For FLAC, Ogg and MP3 it ends where the next one starts.
InputRange makeChainedRange(InputFile& input, std::int64_t offset) {
    InputRange range(input, offset);
    if (const std::string signature = range.peek(0, 4); signature == "fLaC") {
        range.endAtSignature(flacSignatures, 1);
    } else if (signature == "OggS") {
        range.endAtSignature({oggSignature}, std::max<std::int64_t>(1, skipInitialOggPages(range)));
    } else if (const std::int64_t tagBytes = skipId3Tag(input, offset) - offset;
               tagBytes > 0 && hasMp3LengthHeader(range, tagBytes)) {
        // Only a complete file: in a live stream, tags come between frames that depend on each other.
        range.endAtSignature(id3Signatures, tagBytes);
    }
    return range;
}

/// libsndfile truncates variable-rate MP3 at an estimated length, and its MP3 decoder prints to standard error.
bool isMpegAudio(InputRange& range) {
    const std::string header = range.peek(0, 22);
    return header.starts_with("ID3") || header.starts_with('\xff') ||
           (header.starts_with("RIFF") && header.ends_with("\x55\0"sv));
}

/// For the formats that both libraries may support. FFmpeg's support is wider, but it takes longer to load.
std::unique_ptr<Decoder> openWithEitherLibrary(InputRange range, int trackNumber) {
    std::unique_ptr<Decoder> decoder;
    if (range.getInput().isSeekable() && !isMpegAudio(range)) {
        decoder = openSndfileDecoder(range);
    }
    return decoder ? std::move(decoder) : openFfmpegDecoder(range, trackNumber);
}

std::unique_ptr<Decoder> openChunkedFile(InputFile& input, DataChunk chunk, int trackNumber) {
    if (InputRange header = chunk.makeCorrectedRange(chunk.getBegin(), chunk.getBegin()); !isMpegAudio(header)) {
        if (std::unique_ptr<Decoder> decoder = openPcmDecoder(input, chunk)) {
            return decoder;
        }
    }
    input.spool();
    const std::int64_t sampleEnd = chunk.clampToEnd(InputRange::unbounded);
    std::unique_ptr<Decoder> decoder = openWithEitherLibrary(
        chunk.makeCorrectedRange(sampleEnd, chunk.getNextFile().value_or(input.getSize())), trackNumber);
    if (decoder) {
        decoder->isTruncated = chunk.isTruncated();
        decoder->hasStaleHeader = chunk.isDeclaredSizeStale();
        decoder->nextStreamOffset = chunk.getNextFile();
    }
    return decoder;
}

std::unique_ptr<Decoder> selectDecoder(InputFile& input, std::int64_t offset, int trackNumber) {
    const std::int64_t start = skipId3Tag(input, offset);
    if (const std::optional<DataChunk> chunk = DataChunk::parse(input, start)) {
        return openChunkedFile(input, *chunk, trackNumber);
    }
    const std::string signature = input.peek(start, 4);
    if (signature == "fLaC" || signature == "OggS") {
        const InputRange range = makeChainedRange(input, start);
        std::unique_ptr<Decoder> decoder = signature == "fLaC" ? openFlacDecoder(range) : openOggDecoder(range);
        return decoder ? std::move(decoder) : openFfmpegDecoder(range, trackNumber);
    }
    InputRange range = makeChainedRange(input, offset);
    // libsndfile rejects the start of a CAF file as truncated.
    if (!input.isSeekable() && !isMpegAudio(range) && (signature == "caff" || isSndfileFormat(input, offset))) {
        input.spool();
    }
    return openWithEitherLibrary(range, trackNumber);
}

} // namespace

std::unique_ptr<Decoder> openDecoder(InputFile& input, std::int64_t offset, int trackNumber) {
    std::unique_ptr<Decoder> decoder = selectDecoder(input, offset, trackNumber);
    input.throwIfFailed();
    if (decoder && decoder->tracks.empty()) {
        validateTrackNumber(input, trackNumber, 1);
    }
    return decoder;
}

bool hasMp3LengthHeader(InputRange& range, std::int64_t position) {
    const std::string frame = range.peek(position, 64);
    return frame.contains("Xing") || frame.contains("Info") || frame.contains("VBRI");
}

std::optional<std::int64_t> findStreamAfter(InputFile& input, std::int64_t offset) {
    input.spool();
    return makeChainedRange(input, offset).findNextStream();
}

void validateTrackNumber(const InputFile& input, int trackNumber, int trackCount) {
    if (trackNumber < 0 || trackNumber > trackCount) {
        throw Error(input.getName(), std::format("has {} audio track{}, so track {} does not exist", trackCount,
                                                 trackCount == 1 ? "" : "s", trackNumber));
    }
}

} // namespace sunder
