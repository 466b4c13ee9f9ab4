#pragma once

#include "core/io/lazy_library.h"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
}

#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

/// An FFmpeg function. The libraries are loaded at the first call.
#define AV(function) SUNDER_LAZY_FUNCTION("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), function)

namespace sunder {

/// Wraps an FFmpeg free function, which takes the address of the pointer.
template <class T>
struct AvDeleter {
    void (*release)(T**);
    void operator()(T* object) const { release(&object); }
};

template <class T>
using AvPointer = std::unique_ptr<T, AvDeleter<T>>;

template <class T>
T* requireAllocated(T* object) {
    if (object == nullptr) {
        throw std::bad_alloc();
    }
    return object;
}

/// Frees a context from avio_alloc_context, and its buffer.
inline void freeAvioContext(AVIOContext** stream) {
    AV(av_free)((*stream)->buffer);
    AV(avio_context_free)(stream);
}

/// FFmpeg's metadata keys, each with its key in Tags.
inline constexpr auto ffmpegTagKeys =
    std::to_array<std::pair<const char*, const char*>>({{"title", "TITLE"},
                                                        {"artist", "ARTIST"},
                                                        {"album", "ALBUM"},
                                                        {"album_artist", "ALBUMARTIST"},
                                                        {"composer", "COMPOSER"},
                                                        {"date", "DATE"},
                                                        {"genre", "GENRE"},
                                                        {"track", "TRACKNUMBER"},
                                                        {"copyright", "COPYRIGHT"},
                                                        {"comment", "COMMENT"},
                                                        {"description", "DESCRIPTION"},
                                                        {"time_reference", "TIME_REFERENCE"}});

inline void disableFfmpegLogging() {
    static std::once_flag once;
    std::call_once(once, AV(av_log_set_level), AV_LOG_QUIET);
}

} // namespace sunder
