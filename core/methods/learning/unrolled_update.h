#pragma once

#include "core/nmf/tiles.h"

#include <functional>

// The numerator of update (1) on one tile, A' (X / A H), as a layer that gradients pass through.
namespace sunder::learning {

/// A matrix, packed for products with it and with its transpose.
struct PackedPair {
    void pack(const kernels::MatrixView& view, bool bfloat16);

    kernels::PackedMatrix matrix;
    kernels::PackedMatrix transposed;
};

/// The tiles of one update. All but H are written by the forward pass, and read by the backward pass.
template <class Result>
struct UpdateTiles {
    const float* H;
    Result* inverseApproximation; ///< 1 / A H
    Result* ratios;               ///< X / A H
};

/// Adds the terms of bases that change with each frame, and so are not columns of A.
using AdaptiveTerms = std::function<void(TileMap&)>;

/// `addToApproximation` receives A H, unless it is empty.
void computeUpdateNumerator(const PackedPair& A, const float* X, const UpdateTiles<float>& tiles, float* numerator,
                            const AdaptiveTerms& addToApproximation = {});

/// The derivatives of the loss with respect to the values of one update.
struct UpdateGradients {
    const float* numerator;     ///< the input
    float* approximation;       ///< receives the derivative for A H
    float* H;                   ///< receives the derivative for H, unless it is null
    OuterProductAccumulator& A; ///< the derivative for A is added to it
};

/// `addToRatioGradient` receives the derivative for X / A H, unless it is empty.
void backpropagateUpdate(const PackedPair& A, const UpdateTiles<const float>& tiles, const UpdateGradients& gradients,
                         const AdaptiveTerms& addToRatioGradient = {});

} // namespace sunder::learning
