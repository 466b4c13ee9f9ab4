#pragma once

#include "core/model/mask_estimator.h"

// The parameter max_attenuation. It turns any method's mask M into g + (1 - g) M, so that the limited speech is
// speech + g * noise.
namespace sunder {

inline constexpr std::string_view maxAttenuationKey = "max_attenuation";

/// The parameter's default and maximum, which means that there is no limit.
inline constexpr double unlimitedAttenuationDb = 100;

/// The gain g, from 0 to 1. It is exactly 0 for unlimitedAttenuationDb.
float computeMinimumGain(double maxAttenuationDb);

/// Returns g + (1 - g) `mask`.
Matrix limitAttenuation(Matrix mask, double maxAttenuationDb);

/// `estimator` itself if there is no limit, and otherwise one that applies limitAttenuation() to each of its masks.
std::unique_ptr<MaskEstimator> addAttenuationLimit(std::unique_ptr<MaskEstimator> estimator, double maxAttenuationDb);

} // namespace sunder
