#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sunder {

/// Creates a directory atomically: files go to a hidden temporary directory next to the target, and commit() renames
/// it. The destructor removes an uncommitted directory. Every failure throws Error.
class AtomicDirectory {
public:
    /// Throws if `target` exists and is not an empty directory. Creates the parent directories of `target`.
    explicit AtomicDirectory(const std::filesystem::path& target);
    ~AtomicDirectory();
    AtomicDirectory(const AtomicDirectory&) = delete;
    AtomicDirectory& operator=(const AtomicDirectory&) = delete;

    /// The absolute path of the directory after commit().
    [[nodiscard]] const std::filesystem::path& target() const { return target_; }

    /// Writes the file `name`, a relative path whose parent directories are created as needed. Thread-safe.
    void writeEntry(const std::filesystem::path& name, std::string_view bytes) const;

    void commit();

private:
    std::filesystem::path target_;
    std::filesystem::path temporaryPath_;
};

/// Returns a path in `parent` that does not exist: `name` with reserved characters replaced by '-', and with a numeric
/// suffix if necessary.
std::filesystem::path makeUnusedPath(const std::filesystem::path& parent, std::string name);

} // namespace sunder
