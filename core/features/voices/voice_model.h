#pragma once

#include "core/features/voices/frame_layout.h"

#include <filesystem>
#include <string>

namespace sunder::voices {

/// The frames between state transitions. A state's trajectory has one more, which overlaps the next state's first.
constexpr Index stateHopFrames = 4;
constexpr Index trajectoryFrameCount = stateHopFrames + 1;

/// A Markov chain whose states emit short feature trajectories, and a Gaussian distribution of speakers.
struct VoiceModel {
    Matrix trajectories; ///< (featureCount * trajectoryFrameCount) x states: each state's mean frames
    Matrix deviations;   ///< featureCount x states: the standard deviation around those frames
    /// Quantiles x states. The entries are state indices, and a uniformly drawn row samples the next state.
    Matrix successors;
    Matrix speakerMean;   ///< one column: the mean of SpeakerAnalysis::speakerVector
    Matrix speakerFactor; ///< the lower Cholesky factor of its covariance
};

/// The bytes of a NumPy archive.
std::string encodeVoiceModel(const VoiceModel& model);

/// Throws an Error that names `file` if it is unreadable or not a valid voice model.
VoiceModel readVoiceModel(const std::filesystem::path& file);

} // namespace sunder::voices
