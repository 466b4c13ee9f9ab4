#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sunder {

/// A private directory for the files of one run of another program. The destructor removes it with its contents.
class ScopedTemporaryDirectory {
public:
    /// Creates PREFIX-XXXXXX in the system's temporary directory. Throws Error.
    explicit ScopedTemporaryDirectory(std::string_view prefix);
    ~ScopedTemporaryDirectory();
    ScopedTemporaryDirectory(const ScopedTemporaryDirectory&) = delete;
    ScopedTemporaryDirectory& operator=(const ScopedTemporaryDirectory&) = delete;

    /// An absolute path.
    [[nodiscard]] const std::filesystem::path& getPath() const { return path_; }

    /// Writes the file `name`, without the cost of flushing it to disk, and returns its path. Throws Error.
    [[nodiscard]] std::filesystem::path addFile(std::string_view name, std::string_view bytes) const;

    /// Returns `text` without this directory's random path, so that a stored message is reproducible.
    [[nodiscard]] std::string removePathFrom(std::string text) const;

private:
    std::filesystem::path path_;
};

} // namespace sunder
