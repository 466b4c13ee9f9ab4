#pragma once

#include "core/nmf/tiles.h"

namespace sunder::universal {

struct PerceptualLoss {
    double value;
    RowMatrix gradient; ///< with respect to the estimate's power
};

/// The audible difference between two power spectrograms of bandCount rows, at the same level: a differentiable
/// simplification of PESQ's disturbances, after Martín-Doñas et al. (2018). The frame count is a multiple of 16.
PerceptualLoss computePerceptualLoss(const RowMatrix& estimatePower, const RowMatrix& speechPower);

} // namespace sunder::universal
