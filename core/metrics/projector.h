#pragma once

#include "core/base/matrix.h"

#include <array>
#include <vector>

namespace sunder {

/// Least-squares projection onto `Sources` references (1 or 2) and their delayed copies.
///
/// The Gram matrix is block Toeplitz. Schur's algorithm factors it into a lattice filter whose backward prediction
/// errors are an orthogonal basis of the delays, in time quadratic and memory linear in the number of taps.
template <int Sources>
class Projector {
public:
    /// `correlations[i]` is Correlator::correlate of reference i with all the references.
    explicit Projector(const std::array<Eigen::MatrixXd, Sources>& correlations);

    /// Returns the fraction of a signal's energy that lies in its projection. `correlations` is the signal's
    /// Correlator::correlate with the references; columns beyond `Sources` are ignored.
    [[nodiscard]] double computeExplainedFraction(const Eigen::MatrixXd& correlations) const;

private:
    using Block = Eigen::Matrix<double, Sources, Sources>;

    struct Stage {
        Block forward; ///< reflection coefficients
        Block backward;
        Block whitening; ///< makes the backward prediction errors that enter the stage orthonormal
    };

    bool factorize(const std::array<Eigen::MatrixXd, Sources>& correlations, double loading);

    std::vector<Stage> stages_;
};

} // namespace sunder
