#pragma once

#include "core/base/random.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace sunder::pretraining {

inline bool drawBernoulli(Random& random, double probability) {
    return random.nextUniform() < probability;
}

inline double drawLogUniform(Random& random, double low, double high) {
    return low * std::pow(high / low, random.nextUniform());
}

/// A linear gain whose level is uniformly distributed from `lowDb` to `highDb`.
inline float drawGain(Random& random, double lowDb, double highDb) {
    return static_cast<float>(std::pow(10, random.nextUniform(lowDb, highDb) / 20));
}

/// `cumulativeWeights` is nondecreasing, and its last value is positive. An index of weight 0 is never drawn.
inline std::size_t drawWeightedIndex(Random& random, std::span<const double> cumulativeWeights) {
    const double value = (1 - random.nextUniform()) * cumulativeWeights.back();
    return std::ranges::lower_bound(cumulativeWeights, value) - cumulativeWeights.begin();
}

} // namespace sunder::pretraining
