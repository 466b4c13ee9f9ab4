#include "core/features/project/links.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/io/hash.h"

#include <array>

namespace sunder {
namespace fs = std::filesystem;
namespace {

using PathMapping = std::map<fs::path, fs::path>;

void forEachPath(Project& project, const std::function<void(fs::path&)>& visit) {
    forEachPath(project.request.inputs, visit);
    for (Pin& pin : project.pins) {
        forEachPath(pin.request.inputs, visit);
        if (pin.request.system && !pin.request.system->isCommand()) {
            visit(pin.request.system->path);
        }
    }
}

bool pathExists(const fs::path& path) {
    std::error_code ignoredError;
    return fs::exists(path, ignoredError);
}

LinkedProject applyPathMapping(LinkedProject linked, const PathMapping& mapping) {
    const auto mapPath = [&](const fs::path& path) { return mapping.contains(path) ? mapping.at(path) : path; };
    forEachPath(linked.project, [&](fs::path& path) { path = mapPath(path); });
    Fingerprints fingerprints;
    for (const auto& [path, fingerprint] : linked.fingerprints) {
        fingerprints.emplace(mapPath(path), fingerprint);
    }
    linked.fingerprints = std::move(fingerprints);
    return linked;
}

} // namespace

void forEachPath(Inputs& inputs, const std::function<void(fs::path&)>& visit) {
    for (auto* list : {&inputs.speech, &inputs.noise, &inputs.validationSpeech, &inputs.validationNoise}) {
        for (AudioFileRef& source : *list) {
            visit(source.path);
        }
    }
    std::vector sources{&inputs.mixture, &inputs.testSpeech, &inputs.testNoise};
    for (TestItem& item : inputs.testItems) {
        sources.append_range(std::array{&item.mixture, &item.testSpeech});
    }
    for (auto* source : sources) {
        if (*source) {
            visit((*source)->path);
        }
    }
    if (inputs.model) {
        visit(*inputs.model);
    }
}

std::set<fs::path> listProjectPaths(Project project) {
    std::set<fs::path> paths;
    forEachPath(project, [&](const fs::path& path) { paths.insert(path); });
    return paths;
}

std::optional<std::string> computeFingerprint(const fs::path& path, Pipeline& pipeline,
                                              const TaskContext& taskContext) {
    try {
        if (std::error_code ignoredError; !fs::is_directory(path, ignoredError)) {
            return pipeline.hashFile(path, taskContext);
        }
        std::string lines;
        for (const fs::path& file : listAudioFiles(std::span(&path, 1))) {
            taskContext.throwIfCancelled();
            lines += pipeline.hashFile(file, taskContext) + '\n';
        }
        return computeSha256(lines);
    } catch (const Error&) {
        return std::nullopt;
    }
}

Fingerprints computeCurrentFingerprints(const LinkedProject& linked, Pipeline& pipeline,
                                        const TaskContext& taskContext) {
    Fingerprints fingerprints;
    for (const fs::path& path : listProjectPaths(linked.project)) {
        if (auto fingerprint = computeFingerprint(path, pipeline, taskContext.withoutProgress())) {
            fingerprints.emplace(path, std::move(*fingerprint));
        } else if (linked.fingerprints.contains(path)) {
            fingerprints.emplace(path, linked.fingerprints.at(path));
        }
    }
    return fingerprints;
}

std::vector<BrokenLink> findBrokenLinks(const LinkedProject& linked, Pipeline& pipeline,
                                        const TaskContext& taskContext) {
    std::vector<BrokenLink> broken;
    for (const fs::path& path : listProjectPaths(linked.project)) {
        taskContext.throwIfCancelled();
        const auto saved = linked.fingerprints.find(path);
        if (!pathExists(path)) {
            broken.push_back({path, BrokenLink::Cause::Missing});
        } else if (saved != linked.fingerprints.end() &&
                   computeFingerprint(path, pipeline, taskContext.withoutProgress()) != saved->second) {
            broken.push_back({path, BrokenLink::Cause::Changed});
        }
    }
    return broken;
}

LinkedProject relinkPath(LinkedProject linked, const fs::path& from, const fs::path& to) {
    PathMapping mapping{{from, to}};
    for (const fs::path& other : listProjectPaths(linked.project)) {
        const fs::path candidate = (to.parent_path() / other.lexically_relative(from.parent_path())).lexically_normal();
        if (!pathExists(other) && pathExists(candidate)) {
            mapping.emplace(other, candidate);
        }
    }
    return applyPathMapping(std::move(linked), mapping);
}

LinkedProject relinkFromDirectories(LinkedProject linked, const std::set<fs::path>& directories, Pipeline& pipeline,
                                    const TaskContext& taskContext) {
    PathMapping mapping;
    for (const auto& [path, fingerprint] : linked.fingerprints) {
        for (const fs::path& directory : directories) {
            const fs::path candidate = directory / path.filename();
            if (!pathExists(path) &&
                computeFingerprint(candidate, pipeline, taskContext.withoutProgress()) == fingerprint) {
                mapping.emplace(path, candidate);
            }
        }
    }
    return applyPathMapping(std::move(linked), mapping);
}

} // namespace sunder
