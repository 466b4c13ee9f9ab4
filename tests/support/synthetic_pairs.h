#pragma once

#include "core/dataset/corpus.h"

namespace sunder::test {

/// Writes two pairs of 1 s for each speaker to `directory`/clean and `directory`/noisy, named as "p7_0.wav". The noise
/// is 5 dB below the speech.
PairedDirectories writeSyntheticPairs(const std::filesystem::path& directory, int firstSpeaker, int speakerCount);

} // namespace sunder::test
