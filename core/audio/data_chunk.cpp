#include "core/audio/data_chunk.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace sunder {
namespace {

constexpr std::int64_t fourGibibytes = std::int64_t{1} << 32U;

/// 64-bit sizes are clamped to this, so that sums of offsets cannot overflow.
constexpr std::int64_t maxChunkSize = std::int64_t{1} << 60U;

/// The maximum byte count that is buffered from a pipe to reach the end of one metadata chunk.
constexpr std::int64_t maxMetadataBytes = 1 << 24;

/// The byte count at the input's end that is searched for trailing chunks when the declared size is wrong.
constexpr std::int64_t trailerSearchBytes = 1 << 16;

bool isFileSignature(std::string_view bytes) {
    return bytes.size() >= 12 &&
           (((bytes.starts_with("RIFF") || bytes.starts_with("RIFX") || bytes.starts_with("RF64") ||
              bytes.starts_with("BW64")) &&
             bytes.substr(8, 4) == "WAVE") ||
            (bytes.starts_with("FORM") && bytes.substr(8, 3) == "AIF") || bytes.starts_with("riff\x2e\x91\xcf\x11") ||
            bytes.starts_with(std::string_view(".snd\0\0", 6)));
}

/// Whether a chunk size is one that programs write to a pipe, where the true size is not yet known.
bool isPlaceholderSize(std::int64_t byteCount) {
    constexpr std::int64_t tolerance = 1 << 16; // writers round down to whole frames or pages
    constexpr std::int64_t soxAiffSize = 0x7F000000;
    return byteCount >= maxChunkSize / 2 ||
           std::ranges::any_of(std::array{soxAiffSize, fourGibibytes / 2, fourGibibytes},
                               [&](std::int64_t size) { return std::abs(byteCount - size) < tolerance; });
}

} // namespace

std::optional<DataChunk> DataChunk::parse(InputFile& input, std::int64_t offset) {
    const std::string signature = input.peek(offset, 12);
    DataChunk chunk(input, offset);
    if (!isFileSignature(signature) ||
        !(signature.starts_with(".snd") ? chunk.parseAu() : chunk.parseChunks(signature.substr(0, 4)))) {
        return std::nullopt;
    }
    const std::int64_t size = chunk.readNumber(chunk.sizeFieldOffset_, chunk.sizeFieldBytes_);
    chunk.candidateEnd_ = chunk.declaredEnd_ = std::max(chunk.begin_, chunk.sizeOrigin_ + size);
    chunk.hasPlaceholder_ = chunk.declaredEnd_ == chunk.begin_ || isPlaceholderSize(size);
    return chunk;
}

bool DataChunk::parseAu() {
    syntax_ = {.order = std::endian::big, .alignment = 1};
    sizeOrigin_ = begin_ = fileBegin_ + readNumber(fileBegin_ + 4, 4);
    sizeFieldOffset_ = fileBegin_ + 8;
    return begin_ >= fileBegin_ + 24;
}

bool DataChunk::parseChunks(const std::string& signature) {
    if (signature == "riff") {
        syntax_ = {.idBytes = 16, .sizeBytes = 8, .alignment = 8, .sizeIncludesHeader = true};
    } else if (signature == "RIFX" || signature == "FORM") {
        syntax_.order = std::endian::big;
    }
    const auto form = readChunkHeader(fileBegin_);
    if (!form) {
        return false;
    }
    declaredFileEnd_ = form->bodyEnd;
    std::optional<std::int64_t> ds64Offset;
    for (std::int64_t offset = form->bodyBegin + syntax_.idBytes; const auto chunk = readChunkHeader(offset);) {
        if (chunk->id == "ds64") {
            ds64Offset = chunk->bodyBegin;
            declaredFileEnd_ = form->bodyBegin + readNumber(*ds64Offset, 8);
        } else if (chunk->id == "data" || chunk->id == "SSND") {
            // SSND starts with the offset of the samples and a block size.
            begin_ = chunk->bodyBegin + (chunk->id == "SSND" ? 8 + readNumber(chunk->bodyBegin, 4) : 0);
            sizeFieldOffset_ = ds64Offset ? *ds64Offset + 8 : offset + syntax_.idBytes;
            sizeFieldBytes_ = ds64Offset ? 8 : syntax_.sizeBytes;
            sizeOrigin_ = syntax_.sizeIncludesHeader ? offset : chunk->bodyBegin;
            return begin_ - chunk->bodyBegin < maxMetadataBytes;
        }
        if (chunk->bodyEnd - fileBegin_ > maxMetadataBytes) {
            input_->spool();
        }
        // Some writers omit the pad byte after a chunk of odd size.
        offset = readChunkHeader(alignOffset(chunk->bodyEnd)) && !readChunkHeader(chunk->bodyEnd)
                     ? alignOffset(chunk->bodyEnd)
                     : chunk->bodyEnd;
    }
    return false;
}

std::optional<std::int64_t> DataChunk::getDeclaredEnd() const {
    return hasPlaceholder_ ? std::nullopt : std::optional(declaredEnd_);
}

std::int64_t DataChunk::clampToEnd(std::int64_t offset) {
    const std::int64_t lookaheadOffset = std::min(offset, maxChunkSize) + trailerSearchBytes;
    while (!end_ && candidateEnd_ <= lookaheadOffset && hasByteAt(candidateEnd_ - 1)) {
        if (isTrailer(candidateEnd_) || isTrailer(alignOffset(candidateEnd_))) {
            end_ = candidateEnd_;
        }
        candidateEnd_ = sizeFieldBytes_ == 4 ? candidateEnd_ + fourGibibytes : InputRange::unbounded;
    }
    if (!end_ && !hasByteAt(lookaheadOffset)) {
        end_ = findTrailer(input_->getSize());
    }
    return std::min(offset, end_.value_or(offset));
}

InputRange DataChunk::makeCorrectedRange(std::int64_t sampleEnd, std::int64_t fileEnd) const {
    const std::int64_t size =
        std::min(sampleEnd - sizeOrigin_, sizeFieldBytes_ == 4 ? fourGibibytes - 1 : maxChunkSize);
    std::string field(reinterpret_cast<const char*>(&size), sizeFieldBytes_);
    if (syntax_.order != std::endian::native) {
        std::ranges::reverse(field);
    }
    InputRange range(*input_, fileBegin_, fileEnd);
    range.overlayBytes(sizeFieldOffset_ - fileBegin_, std::move(field));
    return range;
}

std::int64_t DataChunk::readNumber(std::int64_t offset, int byteCount) const {
    return std::min<std::uint64_t>(parseUnsigned(input_->peek(offset, byteCount), syntax_.order), maxChunkSize);
}

std::optional<DataChunk::ChunkHeader> DataChunk::readChunkHeader(std::int64_t offset) const {
    const std::int64_t bodyBegin = offset + syntax_.idBytes + syntax_.sizeBytes;
    std::string id = input_->peek(offset, 4);
    if (!hasByteAt(bodyBegin - 1) || !std::ranges::all_of(id, [](char c) { return c >= ' ' && c <= '~'; })) {
        return std::nullopt;
    }
    const std::int64_t size = readNumber(offset + syntax_.idBytes, syntax_.sizeBytes);
    return ChunkHeader{std::move(id), bodyBegin,
                       std::max(bodyBegin, (syntax_.sizeIncludesHeader ? offset : bodyBegin) + size)};
}

std::int64_t DataChunk::alignOffset(std::int64_t offset) const {
    return offset + (syntax_.alignment - (offset - fileBegin_) % syntax_.alignment) % syntax_.alignment;
}

bool DataChunk::hasByteAt(std::int64_t offset) const {
    return !input_->peek(offset, 1).empty();
}

/// Whether the bytes from `offset` on are chunks, tags, padding or another file, and so not samples.
bool DataChunk::isTrailer(std::int64_t offset, int depth) {
    constexpr std::size_t maxPaddingBytes = 4096; // to the end of a disk sector
    constexpr std::size_t id3v1Bytes = 128;
    constexpr int sufficientDepth = 3; // samples do not form this many consecutive chunks
    const std::string bytes = input_->peek(offset, maxPaddingBytes + 1);
    if (isFileSignature(bytes)) {
        nextFile_ = offset;
        return true;
    }
    const bool isPadding = bytes.size() <= maxPaddingBytes && bytes.find_first_not_of('\0') == std::string::npos;
    const bool isTag =
        bytes.starts_with("APETAGEX") || (bytes.starts_with("TAG") && bytes.size() == id3v1Bytes) ||
        (bytes.starts_with("ID3") && bytes.size() > 4 && bytes[3] >= 2 && bytes[3] <= 4 && bytes[4] == 0);
    if (isPadding || isTag || (bytes.size() < 8 && offset >= declaredEnd_ && !hasPlaceholder_)) {
        return true;
    }
    const auto chunk = readChunkHeader(offset);
    if (!chunk) {
        return false;
    }
    const bool isDeclared = chunk->bodyEnd <= declaredFileEnd_ && !isPlaceholderSize(declaredFileEnd_ - fileBegin_);
    const bool continues =
        chunk->bodyEnd - offset <= maxMetadataBytes && depth < 64 && hasByteAt(chunk->bodyEnd - 1) &&
        isTrailer(input_->peek(chunk->bodyEnd, 1) == std::string(1, '\0') ? alignOffset(chunk->bodyEnd)
                                                                          : chunk->bodyEnd,
                  depth + 1);
    return continues || isDeclared || depth >= sufficientDepth;
}

std::int64_t DataChunk::findTrailer(std::int64_t inputEnd) {
    const std::int64_t searchBegin = std::max(begin_, inputEnd - trailerSearchBytes);
    const std::string tail = input_->peek(searchBegin, trailerSearchBytes);
    std::int64_t end = std::max(begin_, inputEnd);
    for (const std::string_view id : {"LIST", "id3 ", "ID3 ", "cue ", "bext", "iXML"}) {
        for (std::size_t index = tail.find(id); index != std::string::npos; index = tail.find(id, index + 1)) {
            if (const std::int64_t offset = searchBegin + static_cast<std::int64_t>(index);
                offset < end && isTrailer(offset)) {
                end = offset;
            }
        }
    }
    return end;
}

} // namespace sunder
