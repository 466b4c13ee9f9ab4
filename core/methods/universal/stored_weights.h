#pragma once

#include "core/methods/universal/weights.h"
#include "core/model/model.h"

namespace sunder::universal {

/// The two synthesis dictionaries become the model's dictionaries, and the other arrays its methodArrays.
void storeWeights(const Weights& weights, Model& model);

/// Throws an Error that names a missing or invalid array.
Weights loadWeights(const Model& model);

/// Returns the array `name` of `arrays`. Throws an Error that names it unless it exists, with the shape of `array` and
/// values in range.
RowMatrix loadArray(const std::map<std::string, Matrix>& arrays, const std::string& name,
                    const ArrayDescription& array);

} // namespace sunder::universal
