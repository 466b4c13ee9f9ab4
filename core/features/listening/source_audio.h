#pragma once

#include "core/features/listening/stimulus_source.h"

namespace sunder {

// The functions that the stimulus sources share.

inline constexpr const char* mixtureSystemName = "Untouched mixture";
inline constexpr const char* recordedNoiseText = "that of the noisy recordings";
inline constexpr const char* noTrainingText = "none";
inline constexpr const char* oracleTrainingText = "none; an oracle uses the clean speech of each item";
inline constexpr const char* externalTrainingText = "not known (external system)";

/// Keeps 1 s more than maxRecordingSeconds, so that the builder detects the truncation and adds a note.
Signal truncateAndResample(const Signal& samples, int fromHz, int toHz, const TaskContext& taskContext);

/// Returns the SNR of the whole mixture, or NaN if it has no references.
double measureMixtureSnrDb(const Mixture& mixture);

/// Such as "speech: 40 files (a.wav, b.wav, c.wav and 37 others); noise: 1 file (fan.wav)".
std::string formatTrainingFiles(std::span<const std::string> speechNames, std::span<const std::string> noiseNames);

/// The same for the built-in model. Without `noiseNames` it was not adapted.
std::string formatAdaptationFiles(std::span<const std::string> speechNames, std::span<const std::string> noiseNames);

/// Sets `outputs.failure`. `cause` may contain absolute paths, which are removed.
void recordSystemFailure(SystemOutputs& outputs, const std::string& systemName, std::string_view cause);

/// Adds a note for the lag and for each warning of `output`.
void addSystemOutputNotes(SystemOutputs& outputs, const std::string& systemName, const SystemOutput& output,
                          int rateHz);

std::string formatAlignmentNote(const std::string& utteranceName, const std::string& systemName, Index lagSamples,
                                int rateHz);

} // namespace sunder
