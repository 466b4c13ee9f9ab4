#pragma once

#include "core/features/experiment/plan.h"

namespace sunder::test {

/// Writes `samples` as float WAV, creating the parent directory if necessary.
void writeSignal(const std::filesystem::path& file, const Signal& samples, int rateHz = 16000);

/// Writes a corpus into `directory`: speech/test/u0.wav to u3.wav of 1 s each, and the noises "hiss" (one file per
/// split) and "rumble" (whose test split is a directory of two files). Returns the options of a fast experiment on it:
/// Standard and a 2 x 2 grid of CRE, at 0 and 5 dB.
ExperimentOptions writeSyntheticCorpus(const std::filesystem::path& directory);

} // namespace sunder::test
