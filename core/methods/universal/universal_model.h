#pragma once

#include "core/model/mask_estimator.h"

namespace sunder {

/// Throws an Error that names a missing or invalid array of a Universal model.
void validateUniversalArrays(const Model& model);

std::unique_ptr<MaskEstimator> makeUniversalEstimator(const Model& model, const SeparationConfig& config);

} // namespace sunder
