#include "core/methods/learning/unrolled_update.h"

namespace sunder::learning {

void PackedPair::pack(const kernels::MatrixView& view, bool bfloat16) {
    kernels::pack(view, bfloat16, matrix);
    kernels::pack(view.transposed(), bfloat16, transposed);
}

void computeUpdateNumerator(const PackedPair& A, const float* X, const UpdateTiles<float>& tiles, float* numerator,
                            const AdaptiveTerms& addToApproximation) {
    const Index rows = A.matrix.rows;
    TileMap inverseApproximation = mapTile(tiles.inverseApproximation, rows);
    kernels::multiply(A.matrix, tiles.H, tiles.inverseApproximation);
    if (addToApproximation) {
        addToApproximation(inverseApproximation);
    }
    inverseApproximation = (inverseApproximation + kernels::productEpsilon).inverse();
    mapTile(tiles.ratios, rows) = mapTile(X, rows) * inverseApproximation;
    kernels::multiply(A.transposed, tiles.ratios, numerator);
    mapTile(numerator, A.matrix.columns) += kernels::productEpsilon;
}

void backpropagateUpdate(const PackedPair& A, const UpdateTiles<const float>& tiles, const UpdateGradients& gradients,
                         const AdaptiveTerms& addToRatioGradient) {
    const Index rows = A.matrix.rows;
    const Index bases = A.matrix.columns;
    TileMap gradientApproximation = mapTile(gradients.approximation, rows);
    kernels::multiply(A.matrix, gradients.numerator, gradients.approximation);
    if (addToRatioGradient) {
        addToRatioGradient(gradientApproximation);
    }
    gradientApproximation *= -mapTile(tiles.ratios, rows) * mapTile(tiles.inverseApproximation, rows);
    const bool bfloat16 = A.matrix.bfloat16;
    kernels::accumulateOuterProduct({tiles.ratios, rows}, {gradients.numerator, bases}, bfloat16, gradients.A.data());
    kernels::accumulateOuterProduct({gradients.approximation, rows}, {tiles.H, bases}, bfloat16, gradients.A.data());
    if (gradients.H != nullptr) {
        kernels::multiply(A.transposed, gradients.approximation, gradients.H);
    }
}

} // namespace sunder::learning
