#pragma once

#include "core/base/matrix.h"

#include <filesystem>

namespace sunder::test {

/// Writes `signal` as a 16 kHz WAV file, creates its directory, and replaces an existing file.
void writePretrainingFile(const std::filesystem::path& file, const Signal& signal);

/// Writes a few seconds of synthetic audio to every part of a pretraining corpus. The noise of each pair is a 1 kHz
/// tone.
void writePretrainingData(const std::filesystem::path& directory);

} // namespace sunder::test
