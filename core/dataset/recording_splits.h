#pragma once

#include "core/dataset/corpus.h"

#include <span>

namespace sunder {

/// Lists the audio files of `sources`. A recording's name is its path relative to its source, without the extension
/// unless two files differ in nothing else. A repeated name gets the suffix -2, -3 and so on. Throws Error.
std::vector<Recording> listRecordings(std::span<const AudioFileRef> sources);

/// The duration of the file or its time range. Throws Error.
double readRecordingSeconds(const Recording& recording);

/// Removes about `fraction` of `speech` and returns it: whole speakers if the paths show several, or else whole files,
/// or else the end of the only file. Throws Error if that file is too short.
std::vector<Recording> holdOutSpeech(std::vector<Recording>& speech, double fraction);

/// The same for one noise. Each of a few files is cut by time, because they may contain different sounds.
std::vector<Recording> holdOutNoise(std::vector<Recording>& noise, double fraction);

/// Holds validation speech out of `speech`, and returns a sample of about one minute of it.
std::vector<Recording> holdOutValidationSpeech(std::vector<Recording>& speech);

/// Selects about `seconds` of `speech` deterministically, taking one file from each speaker in turn. The order is kept.
std::vector<Recording> sampleSpeech(const std::vector<Recording>& speech, double seconds);

inline constexpr double heldOutTestFraction = 0.2;
inline constexpr double heldOutValidationFraction = 0.15;

} // namespace sunder
