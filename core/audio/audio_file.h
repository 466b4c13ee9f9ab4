#pragma once

#include "core/audio/audio.h"
#include "core/audio/writer.h"
#include "core/base/task_context.h"
#include "core/io/files.h"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sunder {

struct DecodedAudio {
    Audio audio;
    /// Empty, or a message that names the file and describes a defect, such as truncation.
    std::string warning;
};

/// Decodes a whole file. Throws Error if it is unreadable, contains no samples, contains NaN or infinity, or exceeds a
/// limit in limits.h.
DecodedAudio readAudio(const std::filesystem::path& file, const TaskContext& taskContext = {});

/// Decodes `file`, or its `range`, to one channel at `rateHz`. Peak memory is little more than the result. Channels of
/// opposite polarity are inverted so that they do not cancel, and the warning names them.
/// Throws as readAudio does, and if `range` is outside the file.
DecodedAudio readMono(const std::filesystem::path& file, int rateHz, std::optional<TimeRange> range = {},
                      const TaskContext& taskContext = {});

struct MonoOptions {
    int rateHz = 0;
    std::optional<TimeRange> range;
    int trackNumber = 0; ///< from 1; 0 is the default track
    /// Decoding stops after this duration, with a warning if more follows.
    std::optional<double> maxSeconds;
};

/// readMono for any audio track.
DecodedAudio readMono(const std::filesystem::path& file, const MonoOptions& options, const TaskContext& taskContext);

/// Writes 32-bit float WAV, atomically. Throws Error.
void writeAudio(const std::filesystem::path& file, const Audio& audio, IfExists ifExists);

/// Writes any format, atomically. Returns AudioWriter's warning about clipping, which the user must see.
[[nodiscard]] std::string writeAudio(const std::filesystem::path& file, const Audio& audio, AudioFormat format,
                                     IfExists ifExists);

/// The extensions that identify the audio files in a directory, in lower case and without the dot.
std::span<const std::string_view> getAudioExtensions();

/// Whether the name has one of getAudioExtensions(), in any letter case, and is not hidden.
bool isAudioFileName(const std::filesystem::path& file);

/// An audio file, or a path whose scan failed.
struct ScannedPath {
    std::filesystem::path path;
    std::string error; ///< empty for a file; otherwise it names the path and the cause
};

/// Returns `path` if it is a file, or else the audio files under it, recursively and sorted by name. An unreadable
/// directory gives one entry with an error, and so does a `path` that does not exist or contains no audio.
std::vector<ScannedPath> scanAudioFiles(const std::filesystem::path& path);

/// The concatenated results of scanAudioFiles for `paths`. Throws Error for the first entry that has an error.
std::vector<std::filesystem::path> listAudioFiles(std::span<const std::filesystem::path> paths);

} // namespace sunder
