#pragma once

#include "core/base/matrix.h"

namespace sunder::test {

/// The Frobenius norm of the difference, relative to that of `expected`.
inline double computeRelativeSampleError(const Matrix& actual, const Matrix& expected) {
    return (actual - expected).norm() / expected.norm();
}

} // namespace sunder::test
