#include "core/io/temporary_directory.h"

#include "core/base/error.h"

#include <boost/algorithm/string/replace.hpp>

#include <cerrno>
#include <cstdlib>
#include <fstream>

namespace sunder {
namespace fs = std::filesystem;

ScopedTemporaryDirectory::ScopedTemporaryDirectory(std::string_view prefix) {
    std::error_code errorCode;
    const fs::path parent = fs::temp_directory_path(errorCode);
    if (errorCode) {
        throw Error("The temporary directory (TMPDIR) cannot be used (" + errorCode.message() + ")");
    }
    std::string pattern = fs::absolute(parent) / (std::string(prefix) + "-XXXXXX");
    if (mkdtemp(pattern.data()) == nullptr) {
        throw Error(pattern, "cannot be created (" + std::generic_category().message(errno) + ")");
    }
    path_ = pattern;
}

ScopedTemporaryDirectory::~ScopedTemporaryDirectory() {
    std::error_code ignoredError;
    fs::remove_all(path_, ignoredError);
}

fs::path ScopedTemporaryDirectory::addFile(std::string_view name, std::string_view bytes) const {
    fs::path file = path_ / name;
    if (!(std::ofstream(file, std::ios::binary) << bytes).flush()) {
        throw Error(file, "cannot be written");
    }
    return file;
}

std::string ScopedTemporaryDirectory::removePathFrom(std::string text) const {
    boost::replace_all(text, path_.string() + '/', "");
    boost::replace_all(text, path_.string(), ".");
    return text;
}

} // namespace sunder
