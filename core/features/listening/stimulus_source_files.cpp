#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/features/listening/source_audio.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <format>
#include <map>

namespace sunder {
namespace fs = std::filesystem;
namespace {

using FilesByName = std::map<std::string, fs::path>;

FilesByName indexFilesByName(const fs::path& path) {
    FilesByName files;
    const std::vector<fs::path> audioFiles = listAudioFiles(std::span(&path, 1));
    for (const fs::path& file : audioFiles) {
        fs::path name = (file == path ? file.filename() : file.lexically_relative(path)).replace_extension();
        const fs::path speechStem = file.parent_path() / (name.stem().string() + ".speech" + file.extension().string());
        if (name.extension() == ".noise" && std::ranges::contains(audioFiles, speechStem)) {
            continue;
        }
        if (name.extension() == ".speech") {
            name.replace_extension();
        }
        if (const auto [earlier, added] = files.emplace(name.string(), file); !added) {
            throw Error(file, "has the same name as " + earlier->second.string() + ", so it cannot be matched");
        }
    }
    return files;
}

struct FileMatch {
    std::string name;
    std::vector<fs::path> files; ///< one per input path
};

std::vector<FileMatch> matchFiles(std::span<const fs::path> paths, std::vector<std::string>& notes) {
    const std::vector directories(std::from_range, paths | std::views::transform(indexFilesByName));
    if (std::ranges::none_of(paths, [](const fs::path& path) { return fs::is_directory(path); })) {
        return {{directories.front().begin()->first, {paths.begin(), paths.end()}}};
    }
    std::vector<FileMatch> matches;
    for (const std::string& name : directories.front() | std::views::keys) {
        FileMatch match{.name = name};
        for (const FilesByName& directory : directories) {
            if (const auto found = directory.find(name); found != directory.end()) {
                match.files.push_back(found->second);
            }
        }
        if (match.files.size() == paths.size()) {
            matches.push_back(std::move(match));
        } else {
            notes.push_back(name + " is left out, as not every system has a file of that name.");
        }
    }
    if (matches.empty()) {
        throw Error(paths.front(), "has no audio file whose name is also among those of every system");
    }
    return matches;
}

Signal loadSystemAudio(const fs::path& file, int rateHz, std::vector<std::string>& notes,
                       const TaskContext& taskContext) {
    const AudioReader probe(file);
    if (probe.channelCount() > 1) {
        notes.push_back(file.filename().string() + " was mixed down to one channel.");
    }
    // Read 1 s past the limit, so that the builder detects the truncation and adds a note.
    const TimeRange readRange{0, maxRecordingSeconds + 1};
    const bool isLong = probe.expectedLength().value_or(0) > readRange.endSeconds * probe.rateHz();
    DecodedAudio decoded =
        readMono(file, rateHz, isLong ? std::optional(readRange) : std::nullopt, taskContext.withoutProgress());
    if (!decoded.warning.empty()) {
        notes.push_back(boost::replace_all_copy(decoded.warning, file.string(), file.filename().string()));
    }
    return decoded.audio.samples;
}

} // namespace

std::string deriveSystemName(const fs::path& path) {
    const fs::path namedPath = path.has_filename() ? path : path.parent_path();
    return (isAudioFileName(namedPath) ? namedPath.stem() : namedPath.filename()).string();
}

StimulusSource makeFileStimulusSource(const std::optional<fs::path>& reference, std::vector<SystemFiles> systems) {
    if (systems.empty()) {
        throw Error("A listening test needs the audio of at least one system");
    }
    StimulusSource source{.hasReference = reference.has_value(), .needsAlignment = true};
    std::vector<fs::path> paths;
    if (reference) {
        paths.push_back(*reference);
    }
    for (SystemFiles& system : systems) {
        source.systems.push_back(system.name.empty() ? deriveSystemName(system.path) : std::move(system.name));
        paths.push_back(system.path);
    }
    std::vector<FileMatch> matches = matchFiles(paths, source.notes);
    source.rateHz = std::clamp(AudioReader(matches.front().files.front()).rateHz(), 8000, 96000);
    source.utteranceCount = static_cast<int>(matches.size());
    source.loadOutputs = [matches = std::move(matches), rateHz = source.rateHz,
                          hasReference = source.hasReference](int utterance, const TaskContext& taskContext) {
        SystemOutputs outputs{.name = matches[utterance].name};
        for (const fs::path& file : matches[utterance].files) {
            Signal samples = loadSystemAudio(file, rateHz, outputs.notes, taskContext);
            if (hasReference && !outputs.reference) {
                outputs.reference = std::move(samples);
            } else {
                outputs.systems.push_back(std::move(samples));
            }
        }
        return outputs;
    };
    return source;
}

StimulusSource addCommandSystems(StimulusSource source, std::vector<ExternalSystem> commands, bool includeMixture,
                                 const SystemRunner& runner) {
    source.systems.pop_back();
    source.systems.append_range(commands | std::views::transform(&ExternalSystem::name));
    if (includeMixture) {
        source.systems.emplace_back(mixtureSystemName);
    }
    source.loadOutputs = [loadFiles = source.loadOutputs, commands = std::move(commands), includeMixture, &runner,
                          rateHz = source.rateHz](int utterance, const TaskContext& taskContext) {
        SystemOutputs outputs = loadFiles(utterance, taskContext);
        const Mixture mixture{.name = outputs.name, .rateHz = rateHz, .samples = std::move(outputs.systems.back())};
        outputs.systems.pop_back();
        for (const ExternalSystem& command : commands) {
            try {
                SystemOutput output = runner.computeOutput(command, mixture, {}, taskContext);
                addSystemOutputNotes(outputs, command.name, output, rateHz);
                outputs.systems.push_back(std::move(output.samples));
            } catch (const SystemFailure& failure) {
                recordSystemFailure(outputs, command.name, failure.what());
                return outputs;
            }
        }
        if (includeMixture) {
            outputs.systems.push_back(mixture.samples);
        }
        return outputs;
    };
    return source;
}

} // namespace sunder
