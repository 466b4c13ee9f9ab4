#pragma once

#include "core/base/cache_key.h"
#include "core/dataset/clip.h"
#include "core/separation/constraints.h"

#include <cstddef>
#include <string>

namespace sunder {

std::string makeParametersKey(const ParameterValues& parameters);

// The values that stages read, as parts for makeCacheKey().

void appendToCacheKey(std::string& key, const Clips& clips);
void appendToCacheKey(std::string& key, const TrainingSet& training);
void appendToCacheKey(std::string& key, const TrainingConfig& config);
void appendToCacheKey(std::string& key, const SeparationConfig& config);
void appendToCacheKey(std::string& key, const SeparationConstraints& constraints);

/// The total size of the elements of matrices, signals or vectors.
std::size_t getByteSize(const auto&... arrays) {
    return ((static_cast<std::size_t>(arrays.size()) * sizeof(*arrays.data())) + ...);
}

} // namespace sunder
