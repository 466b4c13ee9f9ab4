#pragma once

#include "core/audio/audio_file_ref.h"
#include "core/audio/writer.h"
#include "core/batch/separator.h"

namespace sunder {

/// The output paths. An empty path omits that stem, and standardStream (reader.h) is standard output.
struct StemPaths {
    std::filesystem::path speech;
    std::filesystem::path noise;
};

/// DIRECTORY/NAME.speech.wav and DIRECTORY/NAME.noise.wav, or with the format's other extension.
StemPaths makeStemPaths(const std::filesystem::path& directory, const std::filesystem::path& name, AudioFormat format);

struct StemOptions {
    AudioFormat format = AudioFormat::FloatWav;
    /// Skips the input if the tags of the existing stems match this audio, model, settings and format.
    bool skipFinished = true;
    /// Applies to any other existing file at a stem's path.
    IfExists ifExists = IfExists::Fail;
    int trackNumber = 0; ///< the input's audio track, from 1; 0 is its default track
};

struct StemReport {
    bool skipped = false;
    double seconds = 0;                ///< of the audio that was separated
    std::vector<std::string> warnings; ///< about the input or clipped stems, also when skipped; show them to the user
    /// The input's estimated SNR. Empty if it was skipped or is silent, or if the maximum attenuation is 0 dB.
    std::optional<double> estimatedSnrDb;
};

/// Streams a file, a time range of one or a pipe into its stems, which are committed together when both are complete.
/// They inherit the input's metadata. Their directory is created. The input is never replaced.
/// Throws an Error that names the file and the cause.
StemReport separateFile(const Separator& separator, const AudioFileRef& input, const StemPaths& stems,
                        const StemOptions& options, const TaskContext& taskContext = {});

/// Whether separateFile wrote this file.
bool isStemFile(const std::filesystem::path& file);

} // namespace sunder
