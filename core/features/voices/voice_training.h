#pragma once

#include "core/base/task_context.h"
#include "core/features/voices/speech_analysis.h"
#include "core/features/voices/voice_model.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace sunder::voices {

// Every state averages at least this much data, so that the model cannot reproduce a recording.
constexpr Index minTrajectoriesPerState = 30;
constexpr Index minSpeakersPerState = 8;

struct CorpusAnalysis {
    std::vector<SpeakerAnalysis> speakers;
    std::vector<std::string> warnings; ///< from the decoders, and for each skipped speaker
};

/// Groups `files` by speaker, which is the file name up to the first '_' or '-', and analyzes the first 20 s of each
/// speaker. A speaker without voiced speech is skipped. Throws Error for an unreadable file.
CorpusAnalysis analyzeCorpus(std::span<const std::filesystem::path> files, const TaskContext& taskContext = {});

/// Clusters the speakers' trajectories into at most 640 states. Deterministic. Throws Error if no state reaches
/// minTrajectoriesPerState and minSpeakersPerState.
VoiceModel trainVoiceModel(std::span<const SpeakerAnalysis> speakers, const TaskContext& taskContext = {});

} // namespace sunder::voices
