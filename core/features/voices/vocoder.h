#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

namespace sunder::voices {

/// Each member has one column or element for each frame.
struct VocoderInput {
    Matrix cepstra;        ///< cepstrumSize rows, in dB
    Matrix aperiodicityDb; ///< aperiodicityBandCount rows; 0 or more is unvoiced
    Vector pitchHz;        ///< positive in unvoiced frames too
    float tractScale = 1;  ///< multiplies the envelope's frequencies
};

/// Filters a mixture of harmonics and noise with the minimum-phase envelopes. The result has frameHopSamples samples
/// between consecutive frames, at 16 kHz. A 0 dB envelope gives a variance of about 1.
Signal runVocoder(const VocoderInput& input, Random random);

} // namespace sunder::voices
