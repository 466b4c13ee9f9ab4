#include "core/dataset/built_in_speech.h"

#include "core/base/error.h"
#include "core/dataset/directories.h"
#include "core/io/files.h"

namespace sunder {
namespace {

std::vector<std::filesystem::path> listBuiltInVoices(const char* split) {
    const std::filesystem::path directory = getDataDirectory() / "voices" / split;
    std::error_code ignoredError;
    if (std::filesystem::is_directory(directory, ignoredError)) {
        if (auto files = listAudioFilesInDirectory(directory); !files.empty()) {
            return files;
        }
    }
    throw Error(directory, "does not contain the built-in synthetic speech. Build or install Sunder again");
}

} // namespace

BuiltInSpeech findBuiltInSpeech() {
    return {.training = listBuiltInVoices("train"), .validation = listBuiltInVoices("valid")};
}

} // namespace sunder
