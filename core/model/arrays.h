#pragma once

#include "core/model/model.h"

namespace sunder {

/// Returns [WS WN]: the speech bases, then the noise bases.
Matrix concatenateDictionaries(const Model& model);

struct ArraySpec {
    Index rows = 0;
    Index columns = 0;
    bool isSigned = false;
};

/// Throws an Error that names the array unless it has the shape in `spec`, and values in the range that the kernels
/// support.
void validateArray(const std::string& name, const Matrix& array, const ArraySpec& spec);

} // namespace sunder
