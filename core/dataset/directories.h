#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace sunder {

/// Returns the sorted non-hidden subdirectories of `directory`, without recursion. Throws Error if it cannot be listed.
std::vector<std::filesystem::path> listSubdirectories(const std::filesystem::path& directory);

/// Returns the sorted audio files in `directory`, without recursion. Throws Error if it cannot be listed.
std::vector<std::filesystem::path> listAudioFilesInDirectory(const std::filesystem::path& directory);

/// Finds the subdirectory whose lowercase name equals `name`.
std::optional<std::filesystem::path> findSubdirectory(const std::filesystem::path& directory, std::string_view name);

/// Returns the duration from the file's header, or decodes the file if the header has none. Throws Error.
double readDurationSeconds(const std::filesystem::path& file);

} // namespace sunder
