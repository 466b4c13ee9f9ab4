#include "core/dataset/file_matching.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

std::string getStemNameSuffix(Source source) {
    return source == Source::Speech ? ".speech" : ".noise";
}

std::string makeRelativeFileName(const fs::path& file, const fs::path& directory) {
    return file.lexically_relative(directory).replace_extension();
}

FilesByName scanFilesByName(const fs::path& directory, Source source) {
    const std::vector<fs::path> files = listAudioFiles({&directory, 1});
    if (!fs::is_directory(directory)) {
        throw Error(directory, "is a file, but files are matched by name between two directories");
    }
    return groupFilesByName(files, directory, source);
}

/// Returns the entry of `files` for `name` without as few leading directories as possible, or end().
FilesByName::const_iterator findByTrailingName(const FilesByName& files, const std::string& name) {
    for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
        if (const auto found = files.find(name.substr(slash + 1)); found != files.end()) {
            return found;
        }
    }
    return files.end();
}

/// Moves each entry of `nested` to the shorter name under which `flat` lists it.
void removeLeadingDirectories(FilesByName& nested, const FilesByName& flat) {
    FilesByName renamed;
    for (const auto& [name, files] : nested) {
        const auto found = findByTrailingName(flat, name);
        renamed[found == flat.end() ? name : found->first].append_range(files);
    }
    nested = std::move(renamed);
}

/// Removes the entries with equal names from `first` and `second`, and appends them to `pairs`.
void extractFilePairs(FilesByName& first, FilesByName& second, const fs::path& firstDirectory,
                      std::vector<FilePair>& pairs) {
    for (auto entry = first.begin(); entry != first.end();) {
        const auto partner = second.extract(entry->first);
        if (partner.empty()) {
            ++entry;
            continue;
        }
        const fs::path file = selectOnlyMatch(entry->second, entry->first);
        pairs.emplace_back(makeRelativeFileName(file, firstDirectory), file,
                           selectOnlyMatch(partner.mapped(), entry->first));
        entry = first.erase(entry);
    }
}

std::vector<fs::path> listGroupedFiles(const FilesByName& files) {
    return files | std::views::values | std::views::join | std::ranges::to<std::vector>();
}

} // namespace

std::string makeMatchingName(const std::string& name, Source source) {
    std::string key = toLowerCase(name);
    // The stem of a stem has the suffix twice.
    for (const std::string suffix = getStemNameSuffix(source); key.ends_with(suffix);) {
        key.resize(key.size() - suffix.size());
    }
    return key;
}

FilesByName groupFilesByName(std::span<const fs::path> files, const fs::path& directory, Source source) {
    const std::string suffix = getStemNameSuffix(source);
    const std::string otherSuffix = getStemNameSuffix(source == Source::Speech ? Source::Noise : Source::Speech);
    std::vector<std::string> names;
    std::set<std::string> otherStemNames;
    for (const fs::path& file : files) {
        const std::string& name = names.emplace_back(toLowerCase(makeRelativeFileName(file, directory)));
        if (name.ends_with(suffix)) {
            otherStemNames.insert(name.substr(0, name.size() - suffix.size()) + otherSuffix);
        }
    }
    FilesByName groups;
    for (const auto& [name, file] : std::views::zip(names, files)) {
        if (!otherStemNames.contains(name)) {
            groups[makeMatchingName(name, source)].push_back(file);
        }
    }
    return groups;
}

fs::path selectOnlyMatch(std::span<const fs::path> candidates, const std::string& name) {
    if (candidates.size() > 1) {
        throw Error(std::format("The name '{}' is ambiguous: both {} and {} match it. Rename or move one of them", name,
                                candidates[0].string(), candidates[1].string()));
    }
    return candidates.front();
}

MatchedFiles matchFilesByName(const fs::path& firstDirectory, const fs::path& secondDirectory, Source secondSource) {
    FilesByName first = scanFilesByName(firstDirectory, Source::Speech);
    FilesByName second = scanFilesByName(secondDirectory, secondSource);
    MatchedFiles matched;
    extractFilePairs(first, second, firstDirectory, matched.pairs);
    removeLeadingDirectories(first, second);
    extractFilePairs(first, second, firstDirectory, matched.pairs);
    removeLeadingDirectories(second, first);
    extractFilePairs(first, second, firstDirectory, matched.pairs);
    std::ranges::sort(matched.pairs, {}, &FilePair::name);
    matched.onlyInFirst = listGroupedFiles(first);
    matched.onlyInSecond = listGroupedFiles(second);
    return matched;
}

} // namespace sunder
