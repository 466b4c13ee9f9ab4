#pragma once

#include "core/base/matrix.h"

#include <optional>

namespace sunder::voices {

/// The fundamental frequency in Hz at every frameHopSamples of the 16 kHz `speech`, or 0 for an unvoiced frame
/// (YIN: de Cheveigné and Kawahara 2002). The search range is `minHz` to `maxHz`.
Vector estimatePitch(const Signal& speech, float minHz, float maxHz);

struct SpeakerAnalysis {
    /// The median pitch in semitones, followed by the mean cepstrum of the voiced frames.
    Vector speakerVector;
    Matrix features; ///< featureCount x frames: see frame_layout.h
};

/// Analyzes one speaker's 16 kHz `speech`. The frequency axis is normalized by the speaker's vocal tract scale.
/// Returns nullopt if less than 0.4 s is voiced.
std::optional<SpeakerAnalysis> analyzeSpeaker(const Signal& speech);

} // namespace sunder::voices
