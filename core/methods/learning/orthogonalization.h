#pragma once

#include "core/nmf/tiles.h"

namespace sunder::learning {

/// Returns a matrix with the singular vectors of `matrix`, and singular values between about 0.7 and 1.2 in place of
/// those that are at least 1/300 of its norm.
RowMatrix orthogonalize(const RowMatrix& matrix);

} // namespace sunder::learning
