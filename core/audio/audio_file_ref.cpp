#include "core/audio/audio_file_ref.h"

#include "core/audio/audio_file.h"

#include <charconv>
#include <cmath>
#include <format>
#include <memory>

namespace sunder {

std::optional<TimeRange> parseTimeRange(std::string_view text) {
    TimeRange range;
    const char* const last = std::to_address(text.end());
    const auto start = std::from_chars(std::to_address(text.begin()), last, range.startSeconds);
    if (start.ec != std::errc{} || start.ptr == last || *start.ptr != '-') {
        return std::nullopt;
    }
    const auto end = std::from_chars(start.ptr + 1, last, range.endSeconds);
    if (end.ec != std::errc{} || end.ptr != last || !std::isfinite(range.startSeconds + range.endSeconds)) {
        return std::nullopt;
    }
    return range;
}

AudioFileRef parseAudioFileRef(std::string_view text) {
    const std::size_t separatorIndex = text.rfind('@');
    std::error_code errorCode;
    if (separatorIndex != std::string_view::npos && separatorIndex > 0 && !std::filesystem::exists(text, errorCode)) {
        if (const auto range = parseTimeRange(text.substr(separatorIndex + 1))) {
            return {text.substr(0, separatorIndex), range};
        }
    }
    return {text};
}

std::string formatAudioFileRef(const AudioFileRef& source) {
    if (!source.range) {
        return source.path.string();
    }
    return std::format("{}@{}-{}", source.path.string(), source.range->startSeconds, source.range->endSeconds);
}

std::vector<AudioFileRef> expandDirectories(std::span<const AudioFileRef> sources) {
    std::vector<AudioFileRef> files;
    for (const AudioFileRef& source : sources) {
        for (std::filesystem::path& file : listAudioFiles({&source.path, 1})) {
            files.push_back({std::move(file), source.range});
        }
    }
    return files;
}

} // namespace sunder
