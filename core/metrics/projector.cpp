#include "core/metrics/projector.h"

#include <Eigen/Cholesky>

namespace sunder {
namespace {

/// Inner products of a signal with one prediction error of each source: a row for each delay.
template <int Sources>
using Lags = Eigen::Matrix<double, Eigen::Dynamic, Sources>;

/// Passes the inner products through lattice stage `order`. Row k of `forward` and row k + order of `backward` both
/// hold delay k, which avoids shifting `backward`.
template <int Sources>
void applyLatticeStage(const auto& stage, Index order, Lags<Sources>& forward, Lags<Sources>& backward) {
    const auto toForward = stage.forward.transpose().eval();
    const auto toBackward = stage.backward.transpose().eval();
    const auto updateRows = [&](auto&& f, auto&& b) {
        const auto oldForward = f.eval();
        f -= b * toForward;
        b -= oldForward * toBackward;
    };
    const Index count = forward.rows() - order - 1;
    Index k = 0;
    for (; k + 2 <= count; k += 2) { // two doubles fill a baseline vector register
        updateRows(forward.template middleRows<2>(k), backward.template middleRows<2>(k + order + 1));
    }
    if (k < count) {
        updateRows(forward.row(k), backward.row(k + order + 1));
    }
}

} // namespace

template <int Sources>
Projector<Sources>::Projector(const std::array<Eigen::MatrixXd, Sources>& correlations) {
    // A pure tone, or two equal references, makes the Gram matrix singular. Diagonal loading at -130 dB regularizes it.
    double loading = 1e-13;
    while (!factorize(correlations, loading)) {
        loading *= 10;
    }
}

template <int Sources>
bool Projector<Sources>::factorize(const std::array<Eigen::MatrixXd, Sources>& correlations, double loading) {
    // The prediction errors' inner products with the references: forward[k] at delay k, backward[k] at k + order.
    const Index taps = correlations[0].rows();
    std::vector<Block> forward(taps);
    for (Index k = 0; k < taps; ++k) {
        for (int source = 0; source < Sources; ++source) {
            forward[k].row(source) = correlations[source].row(k).template head<Sources>();
        }
    }
    forward[0] = (0.5 * (forward[0] + forward[0].transpose()) + loading * Block::Identity()).eval();
    std::vector<Block> backward = forward;
    Block forwardPower = forward[0];

    stages_.assign(taps, {Block::Zero(), Block::Zero(), Block::Zero()});
    for (Index order = 0; order < taps; ++order) {
        // Explicit inverses would lose all precision when one reference nearly predicts the other.
        const Eigen::LLT<Block> backwardCholesky(backward[0]);
        const Eigen::LLT<Block> forwardCholesky(forwardPower);
        if (backwardCholesky.info() != Eigen::Success || forwardCholesky.info() != Eigen::Success) {
            return false;
        }
        Stage& stage = stages_[order];
        stage.whitening = backwardCholesky.matrixL().solve(Block::Identity());
        if (order + 1 == taps) {
            break;
        }
        const Block partial = forward[order + 1];
        const Block toForward = stage.forward = backwardCholesky.solve(partial.transpose()).transpose();
        const Block toBackward = stage.backward = forwardCholesky.solve(partial).transpose();
        forwardPower -= toForward * partial.transpose();
        for (Index k = order + 1; k < taps; ++k) {
            const Block oldForward = forward[k];
            forward[k] -= toForward * backward[k - order - 1];
            backward[k - order - 1] -= toBackward * oldForward;
        }
    }
    return true;
}

template <int Sources>
double Projector<Sources>::computeExplainedFraction(const Eigen::MatrixXd& correlations) const {
    Lags<Sources> forward = correlations.leftCols<Sources>();
    Lags<Sources> backward = forward;
    double fraction = 0;
    for (Index order = 0; order < std::ssize(stages_); ++order) {
        fraction += (stages_[order].whitening * backward.row(order).transpose()).squaredNorm();
        applyLatticeStage<Sources>(stages_[order], order, forward, backward);
    }
    return fraction;
}

template class Projector<1>;
template class Projector<2>;

} // namespace sunder
