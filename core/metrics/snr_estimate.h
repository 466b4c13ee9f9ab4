#pragma once

#include "core/audio/audio.h"

#include <optional>

namespace sunder {

/// Beyond these limits the weaker stem is mostly leakage from the other, so an estimate at a limit means "or beyond".
inline constexpr double minimumSnrEstimateDb = -20;
inline constexpr double maximumSnrEstimateDb = 40;

/// Estimates a recording's SNR without a reference, as the energy ratio of its stems, clamped to the limits above. The
/// stems must be separated without an attenuation limit. Returns nullopt if both are silent or either is not finite.
std::optional<double> estimateSnrDb(const Signal& speech, const Signal& noise);

/// The same from each stem's sum of squared samples, which a stream can accumulate.
std::optional<double> estimateSnrDb(double speechEnergy, double noiseEnergy);

} // namespace sunder
