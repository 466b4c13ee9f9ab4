#include "core/features/experiment/output_writer.h"

#include "core/features/experiment/manifest.h"
#include "core/io/hash.h"

#include <nlohmann/json.hpp>

namespace sunder {
namespace fs = std::filesystem;

OutputWriter::OutputWriter(fs::path outputDirectory, IfExists ifEdited)
    : outputDirectory_(std::move(outputDirectory)), hashFile_(outputDirectory_ / "work" / "outputs.json"),
      ifEdited_(ifEdited) {
    if (ifEdited == IfExists::Fail && fs::exists(hashFile_)) {
        readExperimentFile(hashFile_, [&](const nlohmann::json& root) { root.at("sha256").get_to(hashesByName_); });
    }
}

void OutputWriter::write(const std::string& name, const std::function<void(AtomicFile&)>& writeContents) {
    const fs::path file = outputDirectory_ / name;
    AtomicFile output(file, IfExists::Replace);
    writeContents(output);
    const std::string newHash = computeFileSha256(output.getTemporaryPath());
    if (ifEdited_ == IfExists::Fail && fs::exists(file)) {
        // The new hash also covers a run that was killed before it recorded one, and releases that recorded none.
        if (const std::string hash = computeFileSha256(file); hash != newHash && hash != hashesByName_[name]) {
            editedNames_.push_back(name);
            return;
        }
    }
    output.commit();
    hashesByName_[name] = newHash;
    writeFile(hashFile_, serializeExperimentFile({{"sha256", hashesByName_}}, 1), IfExists::Replace);
}

void OutputWriter::write(const std::string& name, std::string_view contents) {
    write(name, [contents](AtomicFile& output) { output.write(contents); });
}

} // namespace sunder
