#pragma once

#include <filesystem>
#include <vector>

namespace sunder {

/// Synthetic, wordless speech in many voices: one 16 kHz FLAC file for each voice, sorted by name. No voice is in both
/// lists. Text for users calls it "synthetic".
struct BuiltInSpeech {
    std::vector<std::filesystem::path> training;
    std::vector<std::filesystem::path> validation;
};

/// Lists the files under `getDataDirectory() / "voices"`. Throws Error if they are not installed.
BuiltInSpeech findBuiltInSpeech();

} // namespace sunder
