#include "core/dataset/corpus_layout.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/dataset/directories.h"
#include "core/dataset/recording_splits.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

constexpr double minNoiseFileSeconds = 10;

/// NOISEX-92's files are 235 s long, and the paper trains on 120 s. A shorter file is split in the same proportions.
/// The gaps prevent one sound event from spanning two splits.
Splits splitNoiseFile(const Recording& recording, const std::string& name) {
    const fs::path& file = recording.source.path;
    const double seconds = readRecordingSeconds(recording);
    if (seconds < minNoiseFileSeconds) {
        throw Error(file, "is too short to split into training, validation and test noise: the minimum is 10 s");
    }
    const double offset = recording.source.range.value_or(TimeRange()).startSeconds;
    const double scale = std::min(seconds / 235, 1.0);
    const auto makeSegment = [&](double start, double end) {
        const TimeRange range{offset + std::floor(start * 100) / 100, offset + std::floor(end * 100) / 100};
        return std::vector<Recording>{{recording.name, {file, range}}};
    };
    return {name, makeSegment(0, 120 * scale), makeSegment(125 * scale, 145 * scale),
            makeSegment(150 * scale, seconds)};
}

fs::path requireNoiseDirectory(const CorpusRequest& request) {
    if (const auto directory = findNoiseDirectory(request)) {
        return *directory;
    }
    throw Error(request.directory, "has no directory called noise or NOISEX-92. If the noises are elsewhere, give "
                                   "their directory (--noise-folder) or their files (--noise)");
}

/// Maps each noise's name to a directory of splits or to one long file.
std::multimap<std::string, fs::path> listNoisePaths(const fs::path& directory) {
    std::multimap<std::string, fs::path> noises;
    for (const fs::path& subdirectory : listSubdirectories(directory)) {
        noises.emplace(subdirectory.filename(), subdirectory);
    }
    for (const fs::path& file : listAudioFilesInDirectory(directory)) {
        noises.emplace(toLowerCase(file.stem().string()), file);
    }
    if (noises.empty()) {
        throw Error(directory,
                    "contains no noise: neither a directory with train, valid and test, nor a long audio file");
    }
    return noises;
}

Splits findNoiseSplits(const CorpusRequest& request, const std::string& name) {
    const fs::path directory = requireNoiseDirectory(request);
    auto matches = listNoisePaths(directory);
    const bool hasExactMatch = matches.contains(name);
    std::erase_if(matches, [&](const auto& entry) {
        return hasExactMatch ? entry.first != name : !boost::iequals(entry.first, name);
    });
    if (matches.empty()) {
        throw Error(directory,
                    "has no noise called '" + name + "': it has " + boost::join(listNoiseNames(request), ", "));
    }
    const auto& [found, path] = *matches.begin();
    if (matches.size() > 1) {
        throw Error(directory, "has both " + path.filename().string() + " and " +
                                   matches.rbegin()->second.filename().string() + ": keep one");
    }
    return fs::is_directory(path) ? listSplits(path, found) : splitNoiseFile({path.stem(), {path}}, found);
}

bool hasTrainingSplit(const fs::path& directory) {
    return findSplitPath(directory, "train").has_value();
}

/// The noises in one entry of CorpusRequest::extraNoises.
std::vector<Splits> listExtraNoises(const AudioFileRef& source) {
    std::vector<Recording> recordings = listRecordings({&source, 1});
    if (fs::is_directory(source.path)) {
        const std::string name = (source.path / "").lexically_normal().parent_path().filename();
        if (hasTrainingSplit(source.path)) {
            return {listSplits(source.path, name)};
        }
        if (std::ranges::any_of(listSubdirectories(source.path), hasTrainingSplit)) {
            return findNoises({.noiseDirectory = source.path});
        }
        if (std::ranges::any_of(
                recordings, [](const Recording& clip) { return readRecordingSeconds(clip) < minNoiseFileSeconds; })) {
            std::vector<Recording> test = holdOutNoise(recordings, heldOutTestFraction);
            std::vector<Recording> valid = holdOutNoise(recordings, heldOutValidationFraction);
            return {{name, std::move(recordings), std::move(valid), std::move(test)}};
        }
    }
    std::vector<Splits> noises;
    for (const Recording& recording : recordings) {
        std::string name = toLowerCase(recording.name);
        std::ranges::replace(name, '/', '-');
        noises.push_back(splitNoiseFile(recording, name));
    }
    return noises;
}

bool containsNoiseName(const std::vector<Splits>& noises, const std::string& name) {
    return std::ranges::any_of(noises, [&](const Splits& noise) { return boost::iequals(noise.name, name); });
}

/// Appends `noise` unless it is already there. If its name is in use, that of its directory is prefixed: "park-ch01".
void appendExtraNoise(std::vector<Splits>& noises, Splits noise) {
    const AudioFileRef source = noise.test.front().source;
    if (std::ranges::any_of(noises, [&](const Splits& other) { return other.test.front().source == source; })) {
        return;
    }
    if (containsNoiseName(noises, noise.name)) {
        noise.name = source.path.parent_path().filename().string() + '-' + noise.name;
    }
    if (containsNoiseName(noises, noise.name)) {
        throw Error(source.path, "has the same name as another noise. Rename one of them");
    }
    noises.push_back(std::move(noise));
}

} // namespace

std::optional<fs::path> findSplitPath(const fs::path& directory, std::string_view splitName) {
    std::vector<fs::path> found = listAudioFilesInDirectory(directory);
    std::erase_if(found, [&](const fs::path& file) { return !boost::iequals(file.stem().string(), splitName); });
    if (const auto subdirectory = findSubdirectory(directory, splitName)) {
        found.push_back(*subdirectory);
    }
    if (found.size() > 1) {
        throw Error(directory,
                    "has both " + found[0].filename().string() + " and " + found[1].filename().string() + ": keep one");
    }
    return found.empty() ? std::nullopt : std::optional(found.front());
}

Splits listSplits(const fs::path& directory, const std::string& name) {
    Splits splits{.name = name};
    for (const auto& [split, splitName] : std::views::zip(splits.parts(), Splits::partNames)) {
        const std::optional<fs::path> path = findSplitPath(directory, splitName);
        if (!path) {
            throw Error(directory, std::string("has no directory or audio file called '") + splitName +
                                       "': it needs train, valid and test");
        }
        *split = listRecordings(std::array{AudioFileRef{*path}});
    }
    return splits;
}

std::optional<fs::path> findNoiseDirectory(const CorpusRequest& request) {
    if (!request.noiseDirectory.empty()) {
        return request.noiseDirectory;
    }
    if (request.directory.empty()) {
        return std::nullopt;
    }
    if (auto noiseDirectory = findSubdirectory(request.directory, "noise")) {
        return noiseDirectory;
    }
    for (const fs::path& subdirectory : listSubdirectories(request.directory)) {
        if (boost::istarts_with(subdirectory.filename().string(), "noisex")) {
            return subdirectory;
        }
    }
    return std::nullopt;
}

std::vector<Splits> findNoises(const CorpusRequest& request) {
    std::vector<Splits> extraNoises;
    for (const AudioFileRef& source : request.extraNoises) {
        extraNoises.append_range(listExtraNoises(source));
    }
    std::vector<std::string> names = request.noises;
    const bool hasOtherNoises = !extraNoises.empty() || !request.noiseFiles.empty();
    if (names.empty() && (!hasOtherNoises || findNoiseDirectory(request))) {
        names = request.paperPreset ? std::vector<std::string>{"f16", "factory1", "babble", "machinegun"}
                                    : listNoiseNames(request);
    } else {
        std::erase_if(names, [&](const std::string& name) { return containsNoiseName(extraNoises, name); });
    }
    std::vector<Splits> noises;
    for (const std::string& name : names) {
        Splits noise = findNoiseSplits(request, name);
        if (std::ranges::contains(noises, noise.name, &Splits::name)) {
            throw Error("The noise " + name + " is named twice");
        }
        noises.push_back(std::move(noise));
    }
    for (Splits& noise : extraNoises) {
        appendExtraNoise(noises, std::move(noise));
    }
    return noises;
}

std::vector<std::string> listNoiseNames(const CorpusRequest& request) {
    return listNoisePaths(requireNoiseDirectory(request)) | std::views::keys | std::ranges::to<std::vector>();
}

} // namespace sunder
