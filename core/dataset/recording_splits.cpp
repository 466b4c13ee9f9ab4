#include "core/dataset/recording_splits.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/dataset/directories.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

using RecordingGroups = std::vector<std::vector<std::size_t>>;

/// Groups the recordings by the shortest path prefix, ending at a / _ or -, in which they differ: the speaker in
/// "p232_001" or "84/121123/a". If the paths show no speakers, each file is a group.
RecordingGroups groupBySpeaker(const std::vector<Recording>& recordings) {
    std::vector<std::size_t> prefixEnds(recordings.size());
    std::map<std::string_view, std::vector<std::size_t>> groups;
    for (bool canExtend = true; canExtend;) {
        canExtend = false;
        groups.clear();
        bool endsWithGender = true;
        for (std::size_t i = 0; i < recordings.size(); ++i) {
            const std::string_view path = recordings[i].source.path.native();
            const std::size_t begin = std::min(prefixEnds[i] + 1, path.size());
            prefixEnds[i] = std::min(path.find_first_of("/_-", begin), path.size());
            canExtend = canExtend || prefixEnds[i] < path.size();
            const std::string token = toLowerCase(path.substr(begin, prefixEnds[i] - begin));
            endsWithGender = endsWithGender && (token == "f" || token == "m" || token == "female" || token == "male");
            groups[path.substr(0, prefixEnds[i])].push_back(i);
        }
        if (groups.size() > 1 && !endsWithGender) {
            break;
        }
    }
    return {std::from_range, groups | std::views::values};
}

/// Rounds down to 10 ms, so that the manifest has short numbers.
double floorToCentiseconds(double seconds) {
    return std::floor(seconds * 100) / 100;
}

/// Returns the part of `recording` between two times, which are relative to its start.
Recording cutRecording(Recording recording, double fromSeconds, double toSeconds) {
    const double start = recording.source.range.value_or(TimeRange()).startSeconds;
    recording.source.range = {fromSeconds == 0 ? start : floorToCentiseconds(start + fromSeconds),
                              floorToCentiseconds(start + toSeconds)};
    return recording;
}

/// Cuts the end off each recording. A gap prevents one sound event from spanning both parts.
std::vector<Recording> holdOutByTime(std::vector<Recording>& recordings, double fraction) {
    constexpr double gapFraction = 0.02;
    constexpr double minSeconds = 1;
    std::vector<Recording> heldOut;
    for (Recording& recording : recordings) {
        if (const double seconds = readRecordingSeconds(recording); seconds >= minSeconds) {
            heldOut.push_back(cutRecording(recording, (1 - fraction) * seconds, seconds));
            recording = cutRecording(recording, 0, (1 - fraction - gapFraction) * seconds);
        }
    }
    if (heldOut.empty()) {
        throw Error(recordings.front().source.path,
                    "is too short to be split into training, validation and test audio. Add more audio");
    }
    return heldOut;
}

} // namespace

std::vector<Recording> listRecordings(std::span<const AudioFileRef> sources) {
    std::vector<Recording> recordings;
    std::set<std::string> usedNames;
    for (const AudioFileRef& source : sources) {
        const fs::path base = fs::is_directory(source.path) ? source.path : source.path.parent_path();
        const auto getRelativeStem = [&](const fs::path& file) {
            return file.lexically_relative(base).replace_extension();
        };
        const std::vector<fs::path> files = listAudioFiles({&source.path, 1});
        std::map<fs::path, int> stemCounts;
        for (const fs::path& file : files) {
            ++stemCounts[getRelativeStem(file)];
        }
        for (const fs::path& file : files) {
            const fs::path stem = getRelativeStem(file);
            const std::string baseName = stemCounts[stem] > 1 ? file.lexically_relative(base) : stem;
            std::string name = baseName;
            for (int suffix = 2; !usedNames.insert(name).second; ++suffix) {
                name = std::format("{}-{}", baseName, suffix);
            }
            recordings.push_back({name, {file, source.range}});
        }
    }
    return recordings;
}

double readRecordingSeconds(const Recording& recording) {
    const double fileSeconds = readDurationSeconds(recording.source.path);
    const TimeRange range = recording.source.range.value_or(TimeRange{0, fileSeconds});
    return std::min(range.endSeconds, fileSeconds) - range.startSeconds;
}

std::vector<Recording> holdOutSpeech(std::vector<Recording>& speech, double fraction) {
    const RecordingGroups groups = groupBySpeaker(speech);
    if (groups.size() < 2) {
        return holdOutByTime(speech, fraction);
    }
    const auto heldOutCount = std::max<std::size_t>(1, std::lround(fraction * static_cast<double>(groups.size())));
    std::set<std::size_t> heldOutIndices;
    for (std::size_t k = 0; k < heldOutCount; ++k) {
        heldOutIndices.insert_range(groups[(2 * k + 1) * groups.size() / (2 * heldOutCount)]);
    }
    std::vector<Recording> heldOut;
    std::vector<Recording> remaining;
    for (std::size_t i = 0; i < speech.size(); ++i) {
        (heldOutIndices.contains(i) ? heldOut : remaining).push_back(std::move(speech[i]));
    }
    speech = std::move(remaining);
    return heldOut;
}

std::vector<Recording> holdOutNoise(std::vector<Recording>& noise, double fraction) {
    constexpr std::size_t minWholeFileCount = 8;
    return noise.size() < minWholeFileCount ? holdOutByTime(noise, fraction) : holdOutSpeech(noise, fraction);
}

std::vector<Recording> holdOutValidationSpeech(std::vector<Recording>& speech) {
    constexpr double validationSeconds = 60;
    return sampleSpeech(holdOutSpeech(speech, heldOutValidationFraction), validationSeconds);
}

std::vector<Recording> sampleSpeech(const std::vector<Recording>& speech, double seconds) {
    constexpr double maxExcessSeconds = 30;
    RecordingGroups groups = groupBySpeaker(speech);
    Random random(1);
    random.shuffle(groups);
    std::vector<std::pair<std::size_t, std::size_t>> turnsAndIndices;
    for (std::vector<std::size_t>& group : groups) {
        random.shuffle(group);
        for (std::size_t turn = 0; turn < group.size(); ++turn) {
            turnsAndIndices.emplace_back(turn, group[turn]);
        }
    }
    std::ranges::stable_sort(turnsAndIndices, {}, &std::pair<std::size_t, std::size_t>::first);

    std::map<std::size_t, Recording> selected;
    double remainingSeconds = seconds;
    for (const std::size_t index : turnsAndIndices | std::views::values) {
        if (remainingSeconds <= 0) {
            break;
        }
        // A long file is cut to its speaker's share, so that it does not displace the other speakers.
        const double shareSeconds = std::max(seconds / static_cast<double>(groups.size()), 1.0);
        const double fileSeconds = readRecordingSeconds(speech[index]);
        const bool isCut = fileSeconds > shareSeconds + maxExcessSeconds;
        selected[index] = isCut ? cutRecording(speech[index], 0, shareSeconds) : speech[index];
        remainingSeconds -= isCut ? shareSeconds : fileSeconds;
    }
    return {std::from_range, selected | std::views::values};
}

} // namespace sunder
