#pragma once

#include "core/base/matrix.h"

#include <utility>
#include <vector>

namespace sunder {

/// Returns 20 log10(a / b) for two spectrograms of equal shape. Both are floored 80 dB below the larger peak, so that
/// inaudible differences stay near 0. Throws Error if the shapes differ.
Matrix computeDifferenceDb(const Matrix& a, const Matrix& b);

/// Splits `values` into at most `count` equal segments, and returns the index and value of each segment's maximum. This
/// downsamples a curve without losing peaks.
std::vector<std::pair<Index, float>> downsampleByMaximum(const Vector& values, Index count);

} // namespace sunder
