#include "core/io/files.h"

#include "core/base/error.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <format>
#include <memory>
#include <ranges>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace sunder {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void throwErrnoError(const fs::path& file, const char* action) {
    const int code = errno;
    throw Error(file, std::format("cannot be {} ({})", action, std::generic_category().message(code)));
}

[[noreturn]] void throwAlreadyExistsError(const fs::path& file) {
    throw Error(file, "already exists, and was not overwritten");
}

fs::path getParentDirectory(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

/// Makes a rename durable. Errors are ignored: some file systems do not support this, and the file is complete anyway.
void syncDirectory(const fs::path& directory) {
    if (const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

/// Excludes other threads and processes from committing to a directory. Without effect where flock is unsupported.
class DirectoryLock {
public:
    explicit DirectoryLock(const fs::path& directory)
        : descriptor_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        // The wait is bounded because `flock DIRECTORY COMMAND` holds this lock for as long as the command runs.
        constexpr int maxAttempts = 5000;
        for (int attempt = 0; attempt < maxAttempts; ++attempt) {
            if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
                break;
            }
            usleep(2000);
        }
    }
    ~DirectoryLock() {
        flock(descriptor_, LOCK_UN); // a forked child may share the descriptor
        close(descriptor_);
    }
    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;

private:
    int descriptor_;
};

/// As rename, but fails with EEXIST if `to` exists. `from` may remain as a second link.
int renameWithoutReplacing(const fs::path& from, const fs::path& to) {
    if (const int status = renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
        status == 0 || errno == EEXIST) {
        return status;
    }
    if (const int status = link(from.c_str(), to.c_str()); status == 0 || errno == EEXIST) { // NFS
        return status;
    }
    // VirtualBox shared directories and rclone support neither call. Exclusive creation reserves the name, so the
    // rename replaces only that placeholder.
    const int reservation = open(to.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (reservation < 0) {
        return -1;
    }
    close(reservation);
    const int status = rename(from.c_str(), to.c_str());
    if (const int code = errno; status != 0) {
        unlink(to.c_str());
        errno = code;
    }
    return status;
}

} // namespace

fs::path makeTemporaryPath(const fs::path& target) {
    // Uses the kernel's entropy: std::random_device uses RDSEED, which often returns 0 on AMD's Zen 5 (CVE-2025-62626).
    std::uint64_t randomSuffix = 0;
    if (getentropy(&randomSuffix, sizeof randomSuffix) != 0) {
        throwErrnoError(target, "written");
    }
    return getParentDirectory(target) / std::format(".sunder-{:016x}.part", randomSuffix);
}

AtomicFile::AtomicFile(fs::path target, IfExists ifExists) : target_(std::move(target)), ifExists_(ifExists) {
    struct stat targetStatus{};
    const bool exists = stat(target_.c_str(), &targetStatus) == 0;
    if (exists && !S_ISREG(targetStatus.st_mode)) {
        throw Error(target_, "is not a regular file, so it cannot be written");
    }
    if (exists && ifExists == IfExists::Fail) {
        throwAlreadyExistsError(target_);
    }
    if (exists && fs::is_symlink(target_)) {
        target_ = fs::canonical(target_);
    }
    hiddenPath_ = makeTemporaryPath(target_);

    // An unnamed O_TMPFILE file leaves no entry if the process is killed. Network and FAT file systems do not support
    // it.
    constexpr mode_t mode = 0666;
    descriptor_ = open(getParentDirectory(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor_ < 0 && (errno == EOPNOTSUPP || errno == EISDIR || errno == EINVAL)) {
        descriptor_ = open(hiddenPath_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
        hasHiddenLink_ = true;
    }
    if (descriptor_ < 0) {
        throwErrnoError(target_, "written");
    }
    if (exists) {
        fchmod(descriptor_, (targetStatus.st_mode & ACCESSPERMS) | S_IWUSR);
    }
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    if (hasHiddenLink_) {
        unlink(hiddenPath_.c_str());
    }
}

fs::path AtomicFile::getTemporaryPath() const {
    return "/proc/self/fd/" + std::to_string(descriptor_);
}

void AtomicFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
        if (written < 0) {
            throwErrnoError(target_, "written");
        }
        bytes.remove_prefix(written);
    }
}

void AtomicFile::commit() {
    closeAsHiddenFile();
    renameToTarget();
    syncDirectory(getParentDirectory(target_));
}

void AtomicFile::commitTogether(std::span<AtomicFile* const> files) {
    if (files.size() <= 1) {
        std::ranges::for_each(files, &AtomicFile::commit);
        return;
    }
    std::ranges::for_each(files, &AtomicFile::closeAsHiddenFile);
    std::vector<std::pair<fs::path, fs::path>> backups; // (backup, target)
    {
        const DirectoryLock lock(getParentDirectory(files.front()->target_));
        std::size_t renamedCount = 0;
        try {
            // All existing targets are renamed to backups before the first new file appears.
            for (const AtomicFile* file : files) {
                const fs::path backup = makeTemporaryPath(file->target_);
                if (std::error_code statusError;
                    file->ifExists_ == IfExists::Replace && fs::is_regular_file(file->target_, statusError)) {
                    if (rename(file->target_.c_str(), backup.c_str()) != 0) {
                        throwErrnoError(file->target_, "replaced");
                    }
                    backups.emplace_back(backup, file->target_);
                }
            }
            for (; renamedCount < files.size(); ++renamedCount) {
                files[renamedCount]->renameToTarget();
            }
        } catch (...) {
            for (const AtomicFile* file : files.first(renamedCount)) {
                unlink(file->target_.c_str());
            }
            for (const auto& [backup, target] : backups) {
                rename(backup.c_str(), target.c_str());
            }
            throw;
        }
    }
    for (const AtomicFile* file : files) {
        syncDirectory(getParentDirectory(file->target_));
    }
    for (const fs::path& backup : backups | std::views::keys) {
        unlink(backup.c_str());
    }
}

void AtomicFile::closeAsHiddenFile() {
    const auto syncContents = [&] {
        if (fsync(descriptor_) != 0 && errno != EINVAL && errno != EOPNOTSUPP) {
            throwErrnoError(target_, "written");
        }
    };
    syncContents();
    if (!hasHiddenLink_ &&
        linkat(AT_FDCWD, getTemporaryPath().c_str(), AT_FDCWD, hiddenPath_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        copyToHiddenFile();
        syncContents();
    }
    hasHiddenLink_ = true;
    // Network file systems report write errors at close, and Windows hosts refuse to rename an open file.
    if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
        throwErrnoError(target_, "written");
    }
}

/// Fallback for file systems that support O_TMPFILE but not hard links.
void AtomicFile::copyToHiddenFile() {
    struct stat status{};
    fstat(descriptor_, &status);
    const int copy = open(hiddenPath_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, status.st_mode & ACCESSPERMS);
    if (copy < 0) {
        throwErrnoError(target_, "written");
    }
    hasHiddenLink_ = true;
    const int source = std::exchange(descriptor_, copy);
    off_t offset = 0;
    while (offset < status.st_size && TEMP_FAILURE_RETRY(sendfile(copy, source, &offset, 1U << 30U)) > 0) {
    }
    const int code = errno;
    close(source);
    if (offset < status.st_size) {
        errno = code;
        throwErrnoError(target_, "written");
    }
}

void AtomicFile::renameToTarget() {
    const int status = ifExists_ == IfExists::Fail ? renameWithoutReplacing(hiddenPath_, target_)
                                                   : rename(hiddenPath_.c_str(), target_.c_str());
    if (status != 0 && errno == EEXIST) {
        throwAlreadyExistsError(target_);
    }
    if (status != 0) {
        throwErrnoError(target_, "written");
    }
}

void writeFile(const fs::path& file, std::string_view bytes, IfExists ifExists) {
    AtomicFile output(file, ifExists);
    output.write(bytes);
    output.commit();
}

std::string readFile(const fs::path& file, std::uintmax_t maxBytes) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> input(std::fopen(file.c_str(), "rbe"), &std::fclose);
    if (!input) {
        throwErrnoError(file, "read");
    }
    std::error_code sizeError;
    const std::uintmax_t size = fs::file_size(file, sizeError);
    std::string bytes;
    std::array<char, 1U << 16U> block{};
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), input.get())) {
        if (bytes.size() + count > maxBytes || (!sizeError && size > maxBytes)) {
            throw Error(file, std::format("is larger than the limit of {:.4g} MB for this file type",
                                          static_cast<double>(maxBytes) / 1e6));
        }
        bytes.append(block.data(), count);
    }
    if (std::ferror(input.get()) != 0) {
        throwErrnoError(file, "read");
    }
    return bytes;
}

void createDirectory(const fs::path& directory) {
    std::error_code errorCode;
    fs::create_directories(directory, errorCode);
    if (errorCode) {
        throw Error(directory, "cannot be created (" + errorCode.message() + ")");
    }
}

fs::path getDataDirectory() {
    fs::path besideProgram = fs::canonical("/proc/self/exe").parent_path().parent_path() / "share" / "sunder";
    std::error_code ignoredError;
    if (fs::is_directory(besideProgram, ignoredError)) {
        return besideProgram;
    }
    const char* variable = std::getenv("XDG_DATA_DIRS"); // NOLINT(concurrency-mt-unsafe): Sunder does not set it
    const std::string_view searchPath =
        variable != nullptr && *variable != '\0' ? variable : "/usr/local/share:/usr/share";
    for (const auto entry : std::views::split(searchPath, ':')) {
        if (fs::path directory = fs::path(std::string_view(entry)) / "sunder";
            directory.is_absolute() && fs::is_directory(directory, ignoredError)) {
            return directory;
        }
    }
    return besideProgram;
}

} // namespace sunder
