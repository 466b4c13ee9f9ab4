#include "core/audio/byte_sink.h"

#include <sndfile.h>

#include <algorithm>
#include <cerrno>
#include <unistd.h>
#include <utility>

namespace sunder {
namespace {

int writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (written < 0) {
            return errno;
        }
        bytes.remove_prefix(written);
    }
    return 0;
}

} // namespace

SF_VIRTUAL_IO* ByteSink::callbacks() {
    static SF_VIRTUAL_IO table{
        .get_filelen = [](void* self) -> sf_count_t { return static_cast<ByteSink*>(self)->size_; },
        .seek = [](sf_count_t offset, int whence, void* self) -> sf_count_t {
            auto& sink = *static_cast<ByteSink*>(self);
            return sink.position_ = offset + (whence == SEEK_CUR   ? sink.position_
                                              : whence == SEEK_END ? sink.size_
                                                                   : 0);
        },
        .read = [](void*, sf_count_t, void*) -> sf_count_t { return 0; },
        .write = [](const void* bytes, sf_count_t count, void* self) -> sf_count_t {
            static_cast<ByteSink*>(self)->write({static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
            return count;
        },
        .tell = [](void* self) -> sf_count_t { return static_cast<ByteSink*>(self)->position_; }};
    return &table;
}

void ByteSink::write(std::string_view bytes) {
    if (errorCode_ == 0) {
        errorCode_ = store_(position_, bytes);
    }
    position_ += std::ssize(bytes);
    size_ = std::max(size_, position_);
}

ByteSink::Store storeInFile(int descriptor) {
    return [descriptor](std::int64_t offset, std::string_view bytes) {
        return lseek(descriptor, offset, SEEK_SET) < 0 ? errno : writeAll(descriptor, bytes);
    };
}

ByteSink::Store storeInMemory(std::string& bytes) {
    return [&bytes](std::int64_t offset, std::string_view chunk) {
        try {
            bytes.resize(std::max(bytes.size(), offset + chunk.size()));
        } catch (const std::bad_alloc&) {
            return ENOMEM; // exceptions must not propagate through the C library
        }
        std::ranges::copy(chunk, bytes.begin() + offset);
        return 0;
    };
}

ByteSink::Store storeInPipe(int descriptor, std::string preamble) {
    return [descriptor, preamble = std::move(preamble),
            sentByteCount = std::int64_t{0}](std::int64_t offset, std::string_view bytes) mutable {
        if (offset < sentByteCount) {
            return 0;
        }
        sentByteCount += std::ssize(bytes);
        const int errorCode = writeAll(descriptor, std::exchange(preamble, {}));
        return errorCode != 0 ? errorCode : writeAll(descriptor, bytes);
    };
}

} // namespace sunder
