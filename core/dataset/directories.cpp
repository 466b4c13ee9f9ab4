#include "core/dataset/directories.h"

#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>

namespace sunder {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> listDirectoryEntries(const fs::path& directory, bool listsDirectories) {
    std::vector<fs::path> paths;
    try {
        for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
            const std::string name = entry.path().filename();
            const bool isNameAccepted =
                listsDirectories ? !name.starts_with('.') && name != "__MACOSX" : isAudioFileName(entry);
            if (isNameAccepted && entry.is_directory() == listsDirectories) {
                paths.push_back(entry);
            }
        }
    } catch (const fs::filesystem_error& failure) {
        throw Error(directory, "cannot be read as a directory (" + failure.code().message() + ")");
    }
    std::ranges::sort(paths);
    return paths;
}

} // namespace

std::vector<fs::path> listSubdirectories(const fs::path& directory) {
    return listDirectoryEntries(directory, true);
}

std::vector<fs::path> listAudioFilesInDirectory(const fs::path& directory) {
    return listDirectoryEntries(directory, false);
}

std::optional<fs::path> findSubdirectory(const fs::path& directory, std::string_view name) {
    for (const fs::path& subdirectory : listSubdirectories(directory)) {
        if (toLowerCase(subdirectory.filename().string()) == name) {
            return subdirectory;
        }
    }
    return std::nullopt;
}

double readDurationSeconds(const fs::path& file) {
    const AudioReader reader(file);
    const std::optional<Index> length = reader.expectedLength();
    return length ? static_cast<double>(*length) / reader.rateHz() : readAudio(file).audio.seconds();
}

} // namespace sunder
