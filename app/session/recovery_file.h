#pragma once

#include "core/features/project/links.h"

#include <QLockFile>

#include <memory>

namespace sunder {

/// The path and hash of a project file when the window last read or wrote it.
struct ProjectOrigin {
    std::filesystem::path file; ///< empty if the project was never saved
    std::string sha256;
};

/// An on-disk copy of unsaved changes, for crash recovery. Not thread-safe. Failures throw Error.
class RecoveryFile {
public:
    /// Chooses a unique name in `directory`. Nothing is written until the first save().
    explicit RecoveryFile(const std::filesystem::path& directory);
    RecoveryFile(const RecoveryFile&) = delete;
    RecoveryFile& operator=(const RecoveryFile&) = delete;

    /// The newest recovery file in `directory` whose process has exited, or null. The result holds the file's lock, so
    /// no other window finds it.
    static std::shared_ptr<RecoveryFile> findOrphaned(const std::filesystem::path& directory);

    void save(const LinkedProject& linked, const ProjectOrigin& projectOrigin);
    void discard();

    [[nodiscard]] LinkedProject load() const;
    [[nodiscard]] ProjectOrigin readOrigin() const;

private:
    RecoveryFile(const std::filesystem::path& directory, const std::filesystem::path& name);

    [[nodiscard]] std::filesystem::path makePath(std::string_view extension) const;

    std::filesystem::path stem_;
    QLockFile lock_;
};

} // namespace sunder
