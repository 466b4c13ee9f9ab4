#pragma once

#include "core/features/project/project.h"
#include "core/pipeline/pipeline.h"

#include <map>
#include <set>

namespace sunder {

/// Maps each file or directory path to the SHA-256 of its content.
using Fingerprints = std::map<std::filesystem::path, std::string>;

/// A project and the fingerprints that its files had when it was saved.
struct LinkedProject {
    Project project;
    Fingerprints fingerprints;

    bool operator==(const LinkedProject&) const = default;
};

struct BrokenLink {
    enum class Cause { Missing, Changed };

    std::filesystem::path path;
    Cause cause = Cause::Missing;

    bool operator==(const BrokenLink&) const = default;
};

/// Calls `visit` for every file and directory path in `inputs`.
void forEachPath(Inputs& inputs, const std::function<void(std::filesystem::path&)>& visit);

/// Returns every file and directory path in the project and its pins. Paths inside a command are not included.
std::set<std::filesystem::path> listProjectPaths(Project project);

/// Returns the SHA-256 of a file or, for a directory, the SHA-256 of its audio files' hashes in name order. Returns
/// nullopt if `path` cannot be read.
std::optional<std::string> computeFingerprint(const std::filesystem::path& path, Pipeline& pipeline,
                                              const TaskContext& taskContext = {});

/// Computes the current fingerprints of the project's files. An unreadable file keeps its saved fingerprint.
Fingerprints computeCurrentFingerprints(const LinkedProject& linked, Pipeline& pipeline,
                                        const TaskContext& taskContext = {});

std::vector<BrokenLink> findBrokenLinks(const LinkedProject& linked, Pipeline& pipeline,
                                        const TaskContext& taskContext = {});

/// Replaces every use of `from` with `to`. Another missing file is relinked too if it exists at the same path relative
/// to `to`. Saved fingerprints are kept, so a different recording at the new path is reported as changed.
LinkedProject relinkPath(LinkedProject linked, const std::filesystem::path& from, const std::filesystem::path& to);

/// Relinks each missing file for which one of `directories` contains a file with the same name and fingerprint.
LinkedProject relinkFromDirectories(LinkedProject linked, const std::set<std::filesystem::path>& directories,
                                    Pipeline& pipeline, const TaskContext& taskContext = {});

} // namespace sunder
