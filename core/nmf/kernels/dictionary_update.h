#pragma once

#include "core/nmf/kernels/kernels.h"

namespace sunder::kernels {

/// A row-major dictionary of bins x bases.
struct DictionaryView {
    float* values;
    Size rows;
    Size columns;
};

/// The terms of one W update. The sums have the layout that accumulateSums() writes.
struct DictionaryUpdate {
    const float* self = nullptr;
    const float* cross = nullptr; ///< CRE's sums for the other source, or null
    float gamma = 0;
    const float* penalty = nullptr; ///< Ortho's addend to each row's denominator, or null
    float penaltyWeight = 0;
    bool onUnitSphere = false; ///< follow the gradient along the sphere (Le Roux, Weninger and Hershey 2015)
};

/// Applies update (2), or CRE's update (7) with its negative term moved to the numerator. The fixed points are the
/// same, and W stays nonnegative.
void updateDictionary(const DictionaryUpdate& update, DictionaryView W);

/// Scales W's columns to unit L2 norm, and writes their original norms to `norms`.
void normalizeColumns(DictionaryView W, float* norms);

} // namespace sunder::kernels
