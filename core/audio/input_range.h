#pragma once

#include "core/audio/input_file.h"

#include <limits>
#include <optional>
#include <vector>

namespace sunder {

/// A range of an InputFile with a read position, as the I/O callbacks of decoding libraries need it. Positions count
/// from the range's start. The InputFile must outlive it.
class InputRange {
public:
    static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

    /// `begin` and `end` are offsets in the input.
    InputRange(InputFile& input, std::int64_t begin, std::int64_t end = unbounded)
        : input_(&input), begin_(begin), end_(end) {}

    [[nodiscard]] InputFile& getInput() const { return *input_; }

    /// Ends the range at the first of `signatures` at or after `position`, which is where a chained stream starts.
    void endAtSignature(std::vector<std::string_view> signatures, std::int64_t position);

    /// Makes read() return `bytes` at `position`, to correct a header field.
    void overlayBytes(std::int64_t position, std::string bytes);

    /// Returns the byte count, which is short only at the end.
    std::size_t read(std::span<char> bytes) noexcept;

    /// Up to `count` bytes at `position`. The read position is unchanged.
    std::string peek(std::int64_t position, std::size_t count);

    /// As lseek. SEEK_END requires getSize() to be valid.
    std::int64_t seek(std::int64_t offset, int whence = SEEK_SET) noexcept;

    [[nodiscard]] std::int64_t getPosition() const { return position_; }

    /// Requires a seekable input or an explicit `end`.
    std::int64_t getSize() noexcept;

    /// Lets a pipe release the bytes before `position`.
    void discardBefore(std::int64_t position) noexcept;

    /// The input offset of the signature that ends the range. In a pipe it is known once read() has reached it.
    std::optional<std::int64_t> findNextStream();

private:
    void scanForSignature(std::int64_t untilOffset) noexcept;

    InputFile* input_;
    std::int64_t begin_;
    std::int64_t end_;
    std::int64_t position_ = 0;
    std::vector<std::string_view> signatures_;
    std::int64_t scannedOffset_ = unbounded; ///< no signature starts before it
    bool endsAtSignature_ = false;
    std::int64_t overlayPosition_ = 0;
    std::string overlay_;
};

} // namespace sunder
