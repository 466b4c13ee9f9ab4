#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace sunder {

/// The behavior of a write whose target already exists.
enum class IfExists { Fail, Replace };

/// Returns a random hidden path in the directory of `target`, unique among threads and processes. Throws Error.
std::filesystem::path makeTemporaryPath(const std::filesystem::path& target);

/// Writes a file atomically. The target is unchanged until commit(), even if the process is killed. Every failure
/// throws an Error that names the target.
class AtomicFile {
public:
    /// Throws immediately if `target` cannot be written, so construct it before a long computation. The parent
    /// directory must exist.
    AtomicFile(std::filesystem::path target, IfExists ifExists);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    [[nodiscard]] const std::filesystem::path& getTarget() const { return target_; }

    /// Open for reading, writing and seeking until commit(). This object owns it.
    [[nodiscard]] int descriptor() const { return descriptor_; }

    /// A path to the uncommitted file, for libraries that open a file by name and write it in place.
    [[nodiscard]] std::filesystem::path getTemporaryPath() const;

    void write(std::string_view bytes);

    /// Flushes the file to disk and renames it to the target.
    void commit();

    /// Commits `files` as a group. Neither a failure, a kill nor a concurrent call on the same targets leaves a mixture
    /// of versions. A failure restores the previous files.
    static void commitTogether(std::span<AtomicFile* const> files);

private:
    /// Flushes the contents to disk under hiddenPath_, and closes the descriptor.
    void closeAsHiddenFile();
    void copyToHiddenFile();
    void renameToTarget();

    std::filesystem::path target_;
    std::filesystem::path hiddenPath_;
    IfExists ifExists_;
    int descriptor_ = -1;
    bool hasHiddenLink_ = false;
};

/// Writes a whole file through AtomicFile.
void writeFile(const std::filesystem::path& file, std::string_view bytes, IfExists ifExists);

/// Reads a whole file. Throws Error if it is unreadable or longer than `maxBytes`.
std::string readFile(const std::filesystem::path& file, std::uintmax_t maxBytes);

/// Creates `directory` and its parents unless they exist. Throws Error.
void createDirectory(const std::filesystem::path& directory);

/// The data directory: ../share/sunder relative to the executable, in both the build tree and an installation.
/// Where that is missing, as for a program that links the library, it is the first `sunder` in XDG_DATA_DIRS.
std::filesystem::path getDataDirectory();

} // namespace sunder
