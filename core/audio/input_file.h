#pragma once

#include <bit>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace sunder {

/// The bytes of a file or a pipe, addressed by offset, so that decoders handle both identically. A pipe is read on
/// demand and buffered until discardBefore() or spool() is called. Not thread-safe.
class InputFile {
public:
    /// `file` may be standardStream (reader.h). Throws Error if it cannot be opened or is a directory.
    InputFile(const std::filesystem::path& file, std::stop_token stop);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    /// The name for messages.
    [[nodiscard]] const std::filesystem::path& getName() const { return name_; }

    /// Whether the name can be opened a second time.
    [[nodiscard]] bool isNamedFile() const { return isNamedFile_; }

    /// True for a regular file, and for a pipe after spool().
    [[nodiscard]] bool isSeekable() const { return isSeekable_; }

    /// For a pipe, the byte count that has been read.
    [[nodiscard]] std::int64_t getSize() const { return size_; }

    /// Returns the byte count, which is short only at the end or after a failure. It is called from C libraries, so
    /// a failure or a stop request is stored for throwIfFailed().
    std::size_t read(std::int64_t offset, std::span<char> bytes) noexcept;

    /// Up to `count` bytes at `offset`.
    std::string peek(std::int64_t offset, std::size_t count);

    /// Lets a pipe release the bytes before `offset`.
    void discardBefore(std::int64_t offset) noexcept;

    /// Copies the rest of a pipe to a temporary file, for formats that need random access. Throws Error or Cancelled.
    void spool();

    /// Throws Cancelled after a stop request, or the first failure of read().
    void throwIfFailed() const;

private:
    bool appendFromPipe();
    [[noreturn]] void throwReadError() const;

    std::filesystem::path name_;
    std::stop_token stop_;
    int descriptor_ = -1;
    bool isNamedFile_ = false;
    bool isSeekable_ = false;
    std::int64_t size_ = 0;
    std::string pipeBuffer_;
    std::int64_t pipeBufferOffset_ = 0;
    bool pipeEnded_ = false;
    std::exception_ptr failure_;
};

/// The unsigned integer in `bytes`, of which there are at most 8.
std::uint64_t parseUnsigned(std::string_view bytes, std::endian order);

/// The offset after the ID3v2 tag that starts at `offset`, or `offset` if there is none.
std::int64_t skipId3Tag(InputFile& input, std::int64_t offset);

} // namespace sunder
