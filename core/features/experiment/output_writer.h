#pragma once

#include "core/io/files.h"

#include <functional>
#include <map>
#include <vector>

namespace sunder {

/// Writes an experiment's outputs, and records the SHA-256 of each so that a later run can detect edits.
/// Failures throw Error.
class OutputWriter {
public:
    /// With IfExists::Fail, a file is skipped if it matches neither its recorded hash nor its new contents.
    OutputWriter(std::filesystem::path outputDirectory, IfExists ifEdited);

    void write(const std::string& name, const std::function<void(AtomicFile&)>& writeContents);
    void write(const std::string& name, std::string_view contents);

    /// The files that were skipped.
    [[nodiscard]] const std::vector<std::string>& editedNames() const { return editedNames_; }

private:
    std::filesystem::path outputDirectory_;
    std::filesystem::path hashFile_;
    IfExists ifEdited_;
    std::map<std::string, std::string> hashesByName_;
    std::vector<std::string> editedNames_;
};

} // namespace sunder
