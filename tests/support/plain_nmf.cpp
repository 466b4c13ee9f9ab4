#include "tests/support/plain_nmf.h"

#include <cmath>
#include <limits>

namespace sunder::test::plain {

DoubleMatrix multiplyMatrices(const DoubleMatrix& A, const DoubleMatrix& B) {
    DoubleMatrix C = DoubleMatrix::Zero(A.rows(), B.cols());
    for (Index j = 0; j < B.cols(); ++j) {
        for (Index k = 0; k < A.cols(); ++k) {
            for (Index i = 0; i < A.rows(); ++i) {
                C(i, j) += A(i, k) * B(k, j);
            }
        }
    }
    return C;
}

double computeDivergence(const DoubleMatrix& V, const DoubleMatrix& approximation) {
    double sum = 0;
    for (Index i = 0; i < V.size(); ++i) {
        sum += (V(i) > 0 ? V(i) * std::log(V(i) / approximation(i)) : 0) - V(i) + approximation(i);
    }
    return sum;
}

DoubleMatrix updateActivations(const DoubleMatrix& V, const DoubleMatrix& W, const DoubleMatrix& H, double sparsity) {
    DoubleMatrix updated = multiplyMatrices(W.transpose(), V.cwiseQuotient(multiplyMatrices(W, H)));
    for (Index k = 0; k < H.rows(); ++k) {
        const double denominator = W.col(k).sum() + sparsity;
        for (Index t = 0; t < H.cols(); ++t) {
            updated(k, t) *= H(k, t) / denominator;
        }
    }
    return updated;
}

DoubleMatrix multiplyRatioByH(const DoubleMatrix& V, const DoubleMatrix& W, const DoubleMatrix& H) {
    return multiplyMatrices(V.cwiseQuotient(multiplyMatrices(W, H)), H.transpose());
}

DoubleMatrix multiplyOnesByH(Index bins, const DoubleMatrix& H) {
    return multiplyMatrices(DoubleMatrix::Ones(bins, H.cols()), H.transpose());
}

double computeMaxRelativeError(const Matrix& actual, const DoubleMatrix& expected) {
    if (actual.rows() != expected.rows() || actual.cols() != expected.cols() || !actual.allFinite()) {
        return std::numeric_limits<double>::infinity();
    }
    double maxError = 0;
    for (Index i = 0; i < expected.size(); ++i) {
        maxError = std::max(maxError, std::abs(actual(i) / expected(i) - 1));
    }
    return maxError;
}

} // namespace sunder::test::plain
