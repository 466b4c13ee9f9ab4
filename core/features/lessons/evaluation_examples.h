#pragma once

#include "core/features/analysis/reconstruction.h"
#include "core/pipeline/pipeline.h"

namespace sunder {

/// Two independent degradations that are applied to clean speech.
struct Degradation {
    double residualNoiseDb = 0;   ///< residual noise level, relative to the noise level in the mixture
    double zeroedBinFraction = 0; ///< fraction of the speech's time-frequency bins that are zeroed at random
};

/// Synthesizes a speech estimate from the references of `mixture`, which must have both.
Track makeDegradedEstimate(const Mixture& mixture, const Degradation& degradation, const TaskContext& taskContext = {});

/// Mean SDR in dB over short segments of the test mixture, for three ways of selecting λS, λN and the seed.
struct SelectionBias {
    int candidateCount = 0;
    int segmentCount = 0;
    double validationSelectedSdr = 0;
    double sameSegmentSdr = 0;   ///< best candidate per segment: the score that tuning on test audio reports
    double otherSegmentsSdr = 0; ///< the same candidates on the other segments: the score that generalizes
};

/// `request` must have validation and test audio. Throws Error if the validation audio or a segment cannot be scored.
SelectionBias measureSelectionBias(Pipeline& pipeline, const Request& request, const TaskContext& taskContext = {});

} // namespace sunder
