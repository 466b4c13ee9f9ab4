#pragma once

#include "core/audio/input_range.h"

namespace sunder {

/// The extent of the samples in a WAV, RF64, Wave64, AIFF or AU file. The declared size is unreliable: it is stale
/// after a recorder crashes, is a placeholder in piped output, and wraps at 4 GiB. So the samples end where the input
/// ends or its trailing chunks start. All offsets refer to the input, which must outlive this object.
class DataChunk {
public:
    /// Parses the header at `offset`. Returns nullopt if it is none of those formats, or has no data chunk.
    static std::optional<DataChunk> parse(InputFile& input, std::int64_t offset);

    /// The offset of the first sample.
    [[nodiscard]] std::int64_t getBegin() const { return begin_; }

    /// Returns nullopt if the size field is a placeholder.
    [[nodiscard]] std::optional<std::int64_t> getDeclaredEnd() const;

    /// The lesser of `offset` and the end of the samples. It reads ahead by a bounded amount, and `offset` must not
    /// decrease between calls. InputRange::unbounded requires a seekable input.
    std::int64_t clampToEnd(std::int64_t offset);

    // These three are valid once clampToEnd() has reached the end.
    [[nodiscard]] bool isTruncated() const { return !hasPlaceholder_ && end_ < declaredEnd_ - 1; }
    [[nodiscard]] bool isDeclaredSizeStale() const { return !hasPlaceholder_ && end_ > declaredEnd_; }
    /// The offset of a file that was appended to this one.
    [[nodiscard]] std::optional<std::int64_t> getNextFile() const { return nextFile_; }

    /// The file for a decoding library: the size field is corrected to `sampleEnd`, and the range ends at `fileEnd`.
    [[nodiscard]] InputRange makeCorrectedRange(std::int64_t sampleEnd, std::int64_t fileEnd) const;

private:
    struct ChunkSyntax {
        std::endian order = std::endian::little;
        int idBytes = 4;
        int sizeBytes = 4;
        int alignment = 2;
        bool sizeIncludesHeader = false;
    };

    struct ChunkHeader {
        std::string id; ///< four characters
        std::int64_t bodyBegin;
        std::int64_t bodyEnd;
    };

    DataChunk(InputFile& input, std::int64_t offset) : input_(&input), fileBegin_(offset) {}

    bool parseAu();
    bool parseChunks(const std::string& signature);
    [[nodiscard]] std::int64_t readNumber(std::int64_t offset, int byteCount) const;
    [[nodiscard]] std::optional<ChunkHeader> readChunkHeader(std::int64_t offset) const;
    [[nodiscard]] std::int64_t alignOffset(std::int64_t offset) const;
    [[nodiscard]] bool hasByteAt(std::int64_t offset) const;
    bool isTrailer(std::int64_t offset, int depth = 0);
    std::int64_t findTrailer(std::int64_t inputEnd);

    InputFile* input_;
    ChunkSyntax syntax_;
    std::int64_t fileBegin_;
    std::int64_t declaredFileEnd_ = 0;
    std::int64_t begin_ = 0;
    std::int64_t declaredEnd_ = 0;
    bool hasPlaceholder_ = false;
    std::int64_t sizeFieldOffset_ = 0;
    int sizeFieldBytes_ = 4;
    std::int64_t sizeOrigin_ = 0;   ///< the offset from which the size field counts
    std::int64_t candidateEnd_ = 0; ///< the next offset that the size field may mean
    std::optional<std::int64_t> end_;
    std::optional<std::int64_t> nextFile_;
};

} // namespace sunder
