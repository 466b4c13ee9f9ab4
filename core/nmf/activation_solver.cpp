#include "core/nmf/activation_solver.h"

#include <limits>

namespace sunder {

Eigen::Array<float, 1, tileFrames> normalizeFrames(TileMap V) {
    Eigen::Array<float, 1, tileFrames> means = Eigen::Array<float, 1, tileFrames>::Zero();
    for (const auto& row : V.rowwise()) {
        means += row;
    }
    means /= static_cast<float>(V.rows());
    const Eigen::Array<float, 1, tileFrames> scale = means.max(std::numeric_limits<float>::min()).inverse();
    for (auto row : V.rowwise()) {
        row *= scale;
    }
    return means;
}

ActivationSolver::ActivationSolver(const Matrix& W, const InferenceOptions& options) : options_(options) {
    if (options.basisPenalties.empty()) {
        W_.pack(W, options.sparsity, usesBfloat16(options.precision));
    } else {
        W_.pack(W, RowVector::Map(options.basisPenalties.data(), W.cols()), usesBfloat16(options.precision));
    }
}

OwnedTile ActivationSolver::solveTile(const Matrix& V, Index index, Index firstFrame,
                                      const TaskContext& taskContext) const {
    OwnedTile magnitudes(V.rows());
    magnitudes.read(V, index);
    const auto levels = normalizeFrames(*magnitudes);

    const Index rank = W_.W().columns;
    OwnedTile H(rank);
    initializeActivations(H.data(), rank, firstFrame + index * tileFrames, Random(options_.seed));
    for (int iteration = 0; iteration < options_.iterations; ++iteration) {
        taskContext.throwIfCancelled();
        kernels::updateActivations(*W_, magnitudes.data(), H.data(), nullptr);
    }
    for (Index basis = 0; basis < rank; ++basis) {
        (*H).row(basis) *= levels;
    }
    return H;
}

WienerMask::WienerMask(const Matrix& speechDictionary, const Matrix& noiseDictionary, double exponent)
    : exponent_(exponent) {
    kernels::pack(makeMatrixView(speechDictionary), false, speech_);
    kernels::pack(makeMatrixView(noiseDictionary), false, noise_);
}

OwnedTile WienerMask::computeMask(const OwnedTile& H) const {
    OwnedTile S(speech_.rows);
    OwnedTile N(speech_.rows);
    kernels::multiply(speech_, H.data(), S.data());
    kernels::multiply(noise_, H.data() + speech_.columns * tileFrames, N.data());
    const Index size = speech_.rows * tileFrames;
    computeWienerMaskInPlace(Eigen::ArrayXf::Map(S.data(), size), Eigen::ArrayXf::Map(N.data(), size), exponent_);
    return S;
}

void computeWienerMaskInPlace(Eigen::Ref<Eigen::ArrayXf> S, const Eigen::Ref<const Eigen::ArrayXf>& N,
                              double exponent) {
    // Uses the ratio N / S, because S^p and N^p would overflow or underflow at extreme levels.
    constexpr float minNormal = std::numeric_limits<float>::min();
    const auto ratio = (N.max(minNormal) / S.max(minNormal)).max(minNormal).min(1 / minNormal);
    if (exponent == 2) {
        S = (1 + ratio.square()).inverse();
    } else {
        S = (1 + (static_cast<float>(exponent) * ratio.log()).exp()).inverse();
    }
}

} // namespace sunder
