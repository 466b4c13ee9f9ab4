#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"
#include "core/nmf/options.h"

namespace sunder {

// KL-NMF on matrices of any size, using the same kernels as training. V is bins x frames and nonnegative.

/// Returns activations H with V ~ W H, by update (1) from a random initialization. Frame t is initialized from the seed
/// and `firstFrame` + t, and its result is independent of other frames, so `V` may be processed in blocks.
Matrix inferActivations(const Matrix& V, const Matrix& W, const InferenceOptions& options, Index firstFrame = 0,
                        const TaskContext& taskContext = {});

/// Returns H after one update (1): H * (W' (V / WH)) / (W' 1).
Matrix updateActivations(const Matrix& V, const Matrix& W, const Matrix& H);

/// Returns W after one update (2): W * ((V / WH) H') / (1 H'). Its columns are not normalized.
Matrix updateDictionary(const Matrix& V, const Matrix& W, const Matrix& H);

/// Returns the product W H.
Matrix reconstructSpectrogram(const Matrix& W, const Matrix& H, const TaskContext& taskContext = {});

/// Returns the element-wise generalized KL divergence: V * log(V / approximation) - V + approximation.
Matrix computeDivergenceMap(const Matrix& V, const Matrix& approximation);

/// Returns the Wiener mask S^p / (S^p + N^p) for p = `exponent`. It is 1/2 where both S and N are zero.
Matrix computeWienerMask(const Matrix& S, const Matrix& N, double exponent);

} // namespace sunder
