#pragma once

#include "core/model/mask_estimator.h"

#include <vector>

namespace sunder {

/// What the user imposes on a separation, in addition to the model and the settings.
struct SeparationConstraints {
    /// The rows of MaskEstimate::activations that are set to zero before the mask is computed.
    std::vector<int> mutedBases;

    bool operator==(const SeparationConstraints&) const = default;
};

/// Throws Error if `constraints` name a basis that `layout` lacks.
void validateConstraints(const SeparationConstraints& constraints, const BasisLayout& layout);

/// The mask for the unconstrained `activations` of `V` under `constraints`. Rows that do not exist are ignored.
Matrix computeConstrainedMask(const MaskEstimator& estimator, const Matrix& V, Matrix activations,
                              const SeparationConstraints& constraints, const TaskContext& taskContext);

/// The same from `V` alone, whose first column is the recording's frame `firstFrame`.
Matrix estimateConstrainedMask(const MaskEstimator& estimator, const Matrix& V, Index firstFrame,
                               const SeparationConstraints& constraints, const TaskContext& taskContext);

} // namespace sunder
