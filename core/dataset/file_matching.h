#pragma once

#include "core/nmf/options.h"

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace sunder {

/// Two audio files with the same name, in two directories.
struct FilePair {
    std::string name; ///< the first file's path relative to its directory, without the extension
    std::filesystem::path first;
    std::filesystem::path second;
};

struct MatchedFiles {
    std::vector<FilePair> pairs; ///< sorted by name
    std::vector<std::filesystem::path> onlyInFirst;
    std::vector<std::filesystem::path> onlyInSecond;
};

/// Matches the audio files in and below two directories by name, ignoring the extension and the letter case. Among
/// Sunder's stems, NAME.speech matches NAME and NAME.noise is ignored; the reverse if `secondSource` is the noise. A
/// remaining file matches one whose name has further leading directories: "a" matches "speaker/a". Throws an Error that
/// names the files if a match is ambiguous, or if a directory cannot be listed or contains no audio.
MatchedFiles matchFilesByName(const std::filesystem::path& firstDirectory, const std::filesystem::path& secondDirectory,
                              Source secondSource = Source::Speech);

/// Audio files under their matching names: relative, in lower case, and without the extension and the stem's suffix.
using FilesByName = std::map<std::string, std::vector<std::filesystem::path>>;

/// The key in FilesByName of `name`, a relative path without an extension.
std::string makeMatchingName(const std::string& name, Source source = Source::Speech);

/// Groups `files`, which are in or below `directory`. Of a pair of stems, only that of `source` is included.
FilesByName groupFilesByName(std::span<const std::filesystem::path> files, const std::filesystem::path& directory,
                             Source source = Source::Speech);

/// Returns the only one of `candidates`, which is not empty. Throws an Error that names two of them if it has more.
std::filesystem::path selectOnlyMatch(std::span<const std::filesystem::path> candidates, const std::string& name);

} // namespace sunder
