#pragma once

#include "core/base/matrix.h"

// Reference implementations of the NMF equations, as unoptimized loops in double precision, for testing the kernels.
namespace sunder::test::plain {

using DoubleMatrix = Eigen::MatrixXd;

DoubleMatrix multiplyMatrices(const DoubleMatrix& A, const DoubleMatrix& B);
double computeDivergence(const DoubleMatrix& V, const DoubleMatrix& approximation);

/// Applies the multiplicative update of H, equation (1).
DoubleMatrix updateActivations(const DoubleMatrix& V, const DoubleMatrix& W, const DoubleMatrix& H,
                               double sparsity = 0);

/// (V / WH) H'
DoubleMatrix multiplyRatioByH(const DoubleMatrix& V, const DoubleMatrix& W, const DoubleMatrix& H);

/// 1 H', with `bins` rows.
DoubleMatrix multiplyOnesByH(Index bins, const DoubleMatrix& H);

/// The largest difference of any element, relative to the expected element.
double computeMaxRelativeError(const Matrix& actual, const DoubleMatrix& expected);

} // namespace sunder::test::plain
