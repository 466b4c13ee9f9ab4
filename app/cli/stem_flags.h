#pragma once

#include "core/batch/stem_files.h"

namespace CLI {
class App;
}

namespace sunder::cli {

/// The options that `separate` and `denoise` share.
struct StemFlags {
    std::vector<AudioFileRef> inputs;
    std::string output;
    SeparatorConfig config; ///< without the model and the settings
    StemOptions stems{.skipFinished = false};
    std::optional<Source> streamedStem;

    // The command sets these.
    bool writesNoise = true;
    bool reportsSnr = false;
    std::vector<AudioFileRef> protectedFiles; ///< as in BatchRequest

    /// Whether there is one input, and it is neither a directory nor standard input.
    [[nodiscard]] bool hasSingleInputFile() const;
};

/// Adds the positional `input`, and the options for the format, the channels, the track and existing files. `flags`
/// must outlive parsing.
void addStemFlags(CLI::App& command, StemFlags& flags);

} // namespace sunder::cli
