#include "core/io/atomic_directory.h"

#include "core/base/error.h"
#include "core/io/files.h"

#include <algorithm>
#include <unistd.h>

namespace sunder {
namespace fs = std::filesystem;

AtomicDirectory::AtomicDirectory(const fs::path& target) {
    std::error_code errorCode;
    target_ = fs::weakly_canonical(fs::absolute(target, errorCode), errorCode);
    if (errorCode) {
        throw Error(target, "cannot be created (" + errorCode.message() + ")");
    }
    if (!target_.has_filename()) {
        target_ = target_.parent_path();
    }
    if (fs::exists(target_, errorCode) && !(fs::is_directory(target_, errorCode) && fs::is_empty(target_, errorCode))) {
        throw Error(target, "already exists, and was not modified. Specify a new or empty directory");
    }
    temporaryPath_ = makeTemporaryPath(target_);
    if (createDirectory(target_.parent_path()); !fs::create_directory(temporaryPath_, errorCode)) {
        throw Error(target, "cannot be created (" + errorCode.message() + ")");
    }
}

AtomicDirectory::~AtomicDirectory() {
    std::error_code ignored;
    fs::remove_all(temporaryPath_, ignored);
}

void AtomicDirectory::writeEntry(const fs::path& name, std::string_view bytes) const {
    createDirectory((temporaryPath_ / name).parent_path());
    writeFile(temporaryPath_ / name, bytes, IfExists::Fail);
}

void AtomicDirectory::commit() {
    std::error_code errorCode;
    fs::rename(temporaryPath_, target_, errorCode); // rename() replaces only an empty directory
    // Some network file systems refuse to replace an empty directory. rmdir() fails if it is not empty.
    if (errorCode && rmdir(target_.c_str()) == 0) {
        fs::rename(temporaryPath_, target_, errorCode);
    }
    if (errorCode) {
        throw Error(target_, "cannot be created (" + errorCode.message() + ")");
    }
}

fs::path makeUnusedPath(const fs::path& parent, std::string name) {
    std::ranges::replace_if(name, [](char c) { return std::string_view("/\\:*?\"<>|.").contains(c); }, '-');
    fs::path path = parent / name;
    std::error_code errorCode;
    for (int number = 2; fs::exists(path, errorCode); ++number) {
        path = parent / (name + ' ' + std::to_string(number));
    }
    return path;
}

} // namespace sunder
