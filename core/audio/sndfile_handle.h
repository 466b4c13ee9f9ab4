#pragma once

#include <sndfile.h>

#include <expected>
#include <memory>
#include <mutex>
#include <string>

namespace sunder {

using SndfileHandle = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

inline std::mutex sndfileOpenMutex;

/// Returns the handle from `open`, or libsndfile's error message. The lock protects that message, which is a global
/// that every open overwrites.
std::expected<SndfileHandle, std::string> openSndfile(auto&& open) {
    const std::scoped_lock lock(sndfileOpenMutex);
    if (SNDFILE* file = open()) {
        return SndfileHandle(file, &sf_close);
    }
    return std::unexpected(sf_strerror(nullptr));
}

} // namespace sunder
