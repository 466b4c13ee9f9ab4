#pragma once

#include "core/audio/audio.h"
#include "core/base/task_context.h"

#include <optional>
#include <vector>

namespace sunder {

/// Returns the first time range with speech above the background: four voiced syllables within 2.5 s, each with a
/// varying pitch of 70 to 300 Hz. Babble, engines and sirens have no such syllables.
std::optional<TimeRange> findSpeech(const Signal& signal, int rateHz, const TaskContext& taskContext = {});

/// Returns the pitch of each 12 ms frame that is part of a voiced syllable, as findSpeech() defines it.
std::vector<double> measureSyllablePitchesHz(const Signal& signal, int rateHz, const TaskContext& taskContext = {});

} // namespace sunder
