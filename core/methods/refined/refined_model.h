#pragma once

#include "core/methods/refined/weights.h"
#include "core/model/mask_estimator.h"

namespace sunder {

/// Stores `weights` in `model`: the synthesis dictionary as its two dictionaries, and the rest in methodArrays.
void storeRefinedWeights(const refined::Weights& weights, Model& model);

/// The inverse of storeRefinedWeights(). Throws an Error that names the array if one is missing, or has the wrong shape
/// or invalid values.
refined::Weights loadRefinedWeights(const Model& model);

std::unique_ptr<MaskEstimator> makeRefinedEstimator(const Model& model, const SeparationConfig& config);

} // namespace sunder
