#pragma once

#include "core/base/task_context.h"
#include "core/nmf/options.h"
#include "core/nmf/tiles.h"

namespace sunder {

/// Scales each frame of the tile `V` to a mean of 1, so that fixed epsilons suit any level. Returns the original means.
Eigen::Array<float, 1, tileFrames> normalizeFrames(TileMap V);

/// Infers activations for a fixed dictionary, one tile at a time. Thread-safe.
class ActivationSolver {
public:
    ActivationSolver(const Matrix& W, const InferenceOptions& options);

    /// Returns the activations of tile `index` of `V`, at the level of `V`. `firstFrame` is the frame index in the
    /// recording of the first column of `V`.
    [[nodiscard]] OwnedTile solveTile(const Matrix& V, Index index, Index firstFrame,
                                      const TaskContext& taskContext) const;

private:
    PackedDictionary W_;
    InferenceOptions options_;
};

/// Computes the Wiener mask from tiles of activations. Thread-safe.
class WienerMask {
public:
    WienerMask(const Matrix& speechDictionary, const Matrix& noiseDictionary, double exponent);

    /// `H` holds the rows of the speech bases, followed by those of the noise bases.
    [[nodiscard]] OwnedTile computeMask(const OwnedTile& H) const;

private:
    kernels::PackedMatrix speech_;
    kernels::PackedMatrix noise_;
    double exponent_;
};

/// S <- S^p / (S^p + N^p), or 1/2 where both are zero.
void computeWienerMaskInPlace(Eigen::Ref<Eigen::ArrayXf> S, const Eigen::Ref<const Eigen::ArrayXf>& N, double exponent);

} // namespace sunder
