#pragma once

#include "core/pipeline/snapshot.h"

namespace sunder {

/// What a separation shows about the noise of its recording, without a reference.
struct NoiseAnalysis {
    std::optional<double> snrDb;   ///< empty for silence
    std::vector<TimeRange> pauses; ///< in seconds from the start of the recording's file
};

/// Does not depend on the attenuation limit, and is empty without a separation. It reads every sample, so keep it off
/// the GUI thread.
NoiseAnalysis analyzeNoise(const Snapshot& result);

/// Whether a step of `model`'s adaptation had a lower validation loss than step 0, which is the built-in model.
bool isImprovedByAdaptation(const Model& model);

} // namespace sunder
