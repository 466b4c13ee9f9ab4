#pragma once

#include "core/base/task_context.h"
#include "core/features/voices/voice_model.h"
#include "core/io/files.h"

#include <filesystem>
#include <vector>

namespace sunder::voices {

/// `seconds` of wordless 16 kHz speech, at an RMS level of -26 dBFS or lower. `voiceIndex` determines the speaker and
/// the utterance, and any run of consecutive indices covers the pitch range evenly.
Signal synthesizeVoice(const VoiceModel& model, int voiceIndex, int seconds);

/// Writes 48 voices of 3 s to `outputDirectory`/train and 8 others of 4 s to `outputDirectory`/valid, as FLAC, and
/// returns the files. Throws Error.
std::vector<std::filesystem::path> writeVoices(const VoiceModel& model, const std::filesystem::path& outputDirectory,
                                               IfExists ifExists, const TaskContext& taskContext = {});

} // namespace sunder::voices
