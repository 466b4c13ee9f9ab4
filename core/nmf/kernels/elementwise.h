#pragma once

#include "core/nmf/kernels/kernels.h"

// Element-wise operations between the matrix products. Eigen would use only the baseline vector width for them.
namespace sunder::kernels {

/// Fills a tile's first `rows` rows from `tileFrames` columns of that length.
void gatherFrames(const float* const* columns, Size rows, float* tile);

/// Writes the first `frames` frames of `tile` to `columns` in column-major order.
void scatterFrames(Tile tile, Size frames, float* columns);

// Below, `count` must be a multiple of maxLaneCount, and `result` may alias `values`.

/// sums += values.
void addArrays(const float* values, Size count, float* sums);

/// Computes natural logarithms with an absolute error below 1e-5. The result for 0 is finite.
void computeLogarithms(const float* values, Size count, float* result);

void computeExponentials(const float* values, Size count, float* result);

} // namespace sunder::kernels
