#include "core/audio/input_file.h"

#include "core/audio/byte_sink.h"
#include "core/audio/reader.h"
#include "core/audio/spool_file.h"
#include "core/base/error.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <format>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace sunder {

InputFile::InputFile(const std::filesystem::path& file, std::stop_token stop) : stop_(std::move(stop)) {
    const bool isStandardInput = file == standardStream;
    name_ = isStandardInput ? "standard input" : file;
    // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
    descriptor_ = isStandardInput ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor_ < 0) {
        throwReadError();
    }
    struct stat status{};
    if (fstat(descriptor_, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(descriptor_);
        throw Error(name_, "is a directory, but an audio file is required");
    }
    isSeekable_ = S_ISREG(status.st_mode) && lseek(descriptor_, 0, SEEK_CUR) == 0;
    isNamedFile_ = isSeekable_ && !isStandardInput;
    size_ = isSeekable_ ? status.st_size : 0;
}

InputFile::~InputFile() {
    close(descriptor_);
}

std::size_t InputFile::read(std::int64_t offset, std::span<char> bytes) noexcept {
    if (failure_ || stop_.stop_requested() || offset < pipeBufferOffset_) {
        return 0;
    }
    try {
        if (isSeekable_) {
            std::size_t total = 0;
            while (total < bytes.size() && offset < size_) {
                const ssize_t count =
                    TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data() + total, bytes.size() - total, offset + total));
                if (count < 0) {
                    throwReadError();
                }
                if (count == 0) {
                    break;
                }
                total += count;
            }
            return total;
        }
        const std::size_t start = offset - pipeBufferOffset_;
        while (pipeBuffer_.size() < start + bytes.size() && appendFromPipe()) {
        }
        return start < pipeBuffer_.size() ? pipeBuffer_.copy(bytes.data(), bytes.size(), start) : 0;
    } catch (...) {
        failure_ = std::current_exception();
        return 0;
    }
}

std::string InputFile::peek(std::int64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(read(offset, bytes));
    return bytes;
}

void InputFile::discardBefore(std::int64_t offset) noexcept {
    // Erasing moves the remaining bytes, so wait until that is amortized.
    const std::int64_t count = std::min(offset - pipeBufferOffset_, std::ssize(pipeBuffer_));
    if (count > std::ssize(pipeBuffer_) / 2) {
        pipeBuffer_.erase(0, count);
        pipeBufferOffset_ += count;
    }
}

void InputFile::spool() {
    if (isSeekable_) {
        return;
    }
    const auto throwSpoolError = [&](int code) {
        throw Error(name_, std::format("needs random access, and cannot be copied to a temporary file in {} ({}); "
                                       "set TMPDIR, or pass the file's path",
                                       getSpoolDirectory(), std::generic_category().message(code)));
    };
    const int copy = createSpoolFile();
    if (copy < 0) {
        throwSpoolError(errno);
    }
    try {
        const ByteSink::Store store = storeInFile(copy);
        do {
            if (const int code = store(size_ - std::ssize(pipeBuffer_), pipeBuffer_); code != 0) {
                throwSpoolError(code);
            }
            pipeBuffer_.clear();
        } while (appendFromPipe());
    } catch (...) {
        close(copy);
        throw;
    }
    close(std::exchange(descriptor_, copy));
    isSeekable_ = true;
}

void InputFile::throwIfFailed() const {
    if (stop_.stop_requested()) {
        throw Cancelled();
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

bool InputFile::appendFromPipe() {
    std::array<char, 1U << 16U> block; // filled by read()
    pollfd request{.fd = descriptor_, .events = POLLIN};
    while (!pipeEnded_) {
        throwIfFailed();
        // The timeout prevents an idle pipe from delaying a stop request.
        if (poll(&request, 1, 20) <= 0) {
            continue;
        }
        const ssize_t count = ::read(descriptor_, block.data(), block.size());
        if (count > 0) {
            pipeBuffer_.append(block.data(), count);
            size_ += count;
            return true;
        }
        if (count < 0 && errno != EINTR && errno != EAGAIN) {
            throwReadError();
        }
        pipeEnded_ = count == 0;
    }
    return false;
}

void InputFile::throwReadError() const {
    const int code = errno;
    throw Error(name_, "cannot be read (" + std::generic_category().message(code) + ")");
}

std::uint64_t parseUnsigned(std::string_view bytes, std::endian order) {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        number = number << 8U | static_cast<unsigned char>(bytes[order == std::endian::big ? i : bytes.size() - 1 - i]);
    }
    return number;
}

std::int64_t skipId3Tag(InputFile& input, std::int64_t offset) {
    constexpr int headerBytes = 10;
    const std::string header = input.peek(offset, headerBytes);
    if (header.size() < headerBytes || !header.starts_with("ID3")) {
        return offset;
    }
    std::int64_t size = 0;
    for (const char byte : header.substr(6)) {
        size = size * 128 + (byte & 0x7F);
    }
    const bool hasFooter = (header[5] & 0x10) != 0;
    return offset + size + (hasFooter ? 2 : 1) * headerBytes;
}

} // namespace sunder
