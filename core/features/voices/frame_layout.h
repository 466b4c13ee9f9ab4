#pragma once

#include "core/base/matrix.h"

#include <array>
#include <cmath>
#include <numbers>

/// The vocoder parameters that analysis, training and synthesis share.
namespace sunder::voices {

constexpr int speechRateHz = 16000;
constexpr int frameHopSamples = 128;
constexpr float nyquistHz = speechRateHz / 2.0F;

constexpr std::array aperiodicityEdgesHz{0.0F, 700.0F, 1400.0F, 2400.0F, 3800.0F, 5600.0F, nyquistHz};
constexpr Index aperiodicityBandCount = std::ssize(aperiodicityEdgesHz) - 1;

// The rows of a feature frame, starting with the mel cepstrum in dB relative to the speaker's mean.
constexpr Index cepstrumSize = 40;
constexpr Index firstAperiodicityRow = cepstrumSize; ///< each band's noise fraction of the power, in dB
constexpr Index pitchOffsetRow = firstAperiodicityRow + aperiodicityBandCount; ///< semitones from the median pitch
constexpr Index pitchSlopeRow = pitchOffsetRow + 1;                            ///< semitones per frame
constexpr Index featureCount = pitchSlopeRow + 1;

/// Pitch in semitones is relative to this frequency, at which the vocal tract scale is 1.
constexpr float referencePitchHz = 155;

inline float convertHzToSemitones(float pitchHz) {
    return 12 * std::log2(pitchHz / referencePitchHz);
}
inline float convertSemitonesToHz(float semitones) {
    return referencePitchHz * std::exp2(semitones / 12);
}

/// The typical formant frequency factor of a speaker with `medianPitchHz`: 15% higher for each octave.
inline float estimateTractScale(float medianPitchHz) {
    return std::pow(medianPitchHz / referencePitchHz, 0.2F);
}

/// A mel position is the mel scale normalized to 0 at 0 Hz and 1 at nyquistHz.
inline float convertHzToMelPosition(float frequencyHz) {
    return std::log1p(frequencyHz / 700) / std::log1p(nyquistHz / 700);
}
inline float convertMelPositionToHz(float position) {
    return 700 * std::expm1(position * std::log1p(nyquistHz / 700));
}

/// The matrix that maps a mel cepstrum to the envelope at `melPositions`. Each column has unit mean square over 0 to 1,
/// so the Euclidean distance of two cepstra is the RMS difference of their envelopes.
inline Matrix makeCepstrumBasis(const Vector& melPositions) {
    return Matrix::NullaryExpr(melPositions.size(), cepstrumSize, [&](Index point, Index order) {
        const float angle = std::numbers::pi_v<float> * static_cast<float>(order) * melPositions[point];
        return order == 0 ? 1.0F : std::numbers::sqrt2_v<float> * std::cos(angle);
    });
}

} // namespace sunder::voices
