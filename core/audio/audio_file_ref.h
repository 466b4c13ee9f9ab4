#pragma once

#include "core/base/time_range.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

/// Refers to an audio file, a time range of one, or (in a list) a directory of audio files.
struct AudioFileRef {
    std::filesystem::path path;
    std::optional<TimeRange> range;

    bool operator==(const AudioFileRef&) const = default;
};

/// Returns `sources` with each directory replaced by its audio files.
std::vector<AudioFileRef> expandDirectories(std::span<const AudioFileRef> sources);

/// Parses START-END in seconds, independent of the locale. Returns nullopt for any other text.
std::optional<TimeRange> parseTimeRange(std::string_view text);

/// Parses PATH, or PATH@START-END with times in seconds. If a file named `text` exists, `text` is a plain path.
AudioFileRef parseAudioFileRef(std::string_view text);

/// The exact inverse of parseAudioFileRef, independent of the locale.
std::string formatAudioFileRef(const AudioFileRef& source);

} // namespace sunder
