#pragma once

#include "tests/support/plain_nmf.h"

#include <map>
#include <string>

// The Universal network of docs/universal.md in double precision, without tiles, a tape or the kernels.
namespace sunder::test::plain {

using DoubleWeights = std::map<std::string, DoubleMatrix, std::less<>>;

/// The log odds of each band's mask, for band magnitudes without digital silence.
DoubleMatrix computeUniversalLogits(const DoubleWeights& weights, const DoubleMatrix& bands);

} // namespace sunder::test::plain
