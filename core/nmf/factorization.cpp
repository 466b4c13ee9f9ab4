#include "core/nmf/factorization.h"

#include "core/base/parallel.h"
#include "core/nmf/activation_solver.h"

#include <limits>

namespace sunder {
namespace {

/// Returns the gain that scales `V` to a mean of 1, which the kernels' epsilons assume.
float computeUnitMeanGain(const Matrix& V) {
    const float mean = V.mean();
    return mean > 0 ? 1 / mean : 1;
}

void forEachTile(const Matrix& V, const Matrix& H, const std::function<void(Index, OwnedTile&, OwnedTile&)>& visit) {
    const float scale = computeUnitMeanGain(V);
    OwnedTile magnitudes(V.rows());
    OwnedTile activations(H.rows());
    for (Index index = 0; index < countTiles(V.cols()); ++index) {
        magnitudes.read(V, index);
        activations.read(H, index);
        *magnitudes *= scale;
        *activations *= scale;
        visit(index, magnitudes, activations);
    }
}

} // namespace

Matrix inferActivations(const Matrix& V, const Matrix& W, const InferenceOptions& options, Index firstFrame,
                        const TaskContext& taskContext) {
    const ActivationSolver solver(W, options);
    Matrix H(W.cols(), V.cols());
    parallelFor(countTiles(V.cols()),
                [&](Index index) { solver.solveTile(V, index, firstFrame, taskContext).write(H, index); });
    return H;
}

Matrix updateActivations(const Matrix& V, const Matrix& W, const Matrix& H) {
    PackedDictionary packed;
    packed.pack(W, 0, false);
    Matrix updated(H.rows(), H.cols());
    forEachTile(V, H, [&](Index index, OwnedTile& magnitudes, OwnedTile& activations) {
        kernels::updateActivations(*packed, magnitudes.data(), activations.data(), nullptr);
        activations.write(updated, index);
    });
    return updated / computeUnitMeanGain(V);
}

Matrix updateDictionary(const Matrix& V, const Matrix& W, const Matrix& H) {
    kernels::PackedMatrix packed;
    kernels::pack(makeMatrixView(W), false, packed);
    OuterProductAccumulator sums(W.rows(), W.cols());
    forEachTile(V, H, [&](Index, OwnedTile& magnitudes, OwnedTile& activations) {
        kernels::accumulateSums(packed, magnitudes.data(), activations.data(), sums.data());
    });
    const RowVector denominator = sums.topRows(W.rows() + 1).row(W.rows()).cwiseMax(kernels::factorEpsilon);
    return W.cwiseProduct(sums.topRows(W.rows())) * denominator.cwiseInverse().asDiagonal();
}

Matrix reconstructSpectrogram(const Matrix& W, const Matrix& H, const TaskContext& taskContext) {
    kernels::PackedMatrix packed;
    kernels::pack(makeMatrixView(W), false, packed);
    Matrix product(W.rows(), H.cols());
    parallelFor(countTiles(H.cols()), [&](Index index) {
        taskContext.throwIfCancelled();
        OwnedTile activations(H.rows());
        OwnedTile productTile(W.rows());
        activations.read(H, index);
        kernels::multiply(packed, activations.data(), productTile.data());
        productTile.write(product, index);
    });
    return product;
}

Matrix computeDivergenceMap(const Matrix& V, const Matrix& approximation) {
    constexpr float minNormal = std::numeric_limits<float>::min();
    const auto ratio = (V.array() / approximation.array().max(minNormal)).max(minNormal).min(1 / minNormal);
    return (V.array() * ratio.log() - V.array() + approximation.array()).max(0);
}

Matrix computeWienerMask(const Matrix& S, const Matrix& N, double exponent) {
    Matrix mask = S;
    computeWienerMaskInPlace(Eigen::ArrayXf::Map(mask.data(), mask.size()), Eigen::ArrayXf::Map(N.data(), N.size()),
                             exponent);
    return mask;
}

} // namespace sunder
