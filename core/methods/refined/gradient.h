#pragma once

#include "core/methods/refined/network.h"

#include <span>

namespace sunder::refined {

/// The statistics of the complex mixture Y and speech S that determine the error of a real-valued mask, for one tile.
struct Targets {
    explicit Targets(Index bins) : mixturePower(bins), crossPower(bins) {}

    OwnedTile mixturePower;  ///< |Y|^2
    OwnedTile crossPower;    ///< Re(S conj(Y))
    FrameValues speechPower; ///< |S|^2, summed over the bins
};

/// Returns each frame's loss: the L2 norm of G Y - S, where G is the mask.
FrameValues computeFrameLosses(const Tape& tape, const Targets& targets);

/// The gradient of one tile's loss, by backpropagation through the mask and the unrolled updates.
class TileGradient {
public:
    explicit TileGradient(const Weights& shape);

    /// Computes the gradient of the sum of the frames' losses, and returns that sum. `tape` must have been filled by
    /// runForwardPass() and computeMask().
    double compute(const Network& network, const Tape& tape, const Targets& targets, const TaskContext& taskContext);

    /// Writes the sum of `tileGradients` to `gradient`, overwriting the first element. The gradient is with respect to
    /// the logarithms of the positive arrays, and to the values of the others.
    static void reduceGradients(std::span<TileGradient> tileGradients, const Network& network, Weights& gradient,
                                const TaskContext& taskContext);

private:
    void backpropagateMask(const Network& network, const Tape& tape, const Targets& targets, const FrameValues& loss);
    void backpropagateLayer(const Network& network, const Tape::Step& step, Index k);

    OuterProductAccumulator gradientA_;
    std::array<OuterProductAccumulator, 2> gradientB_;
    RowVector gradientLogColumnSums_;
    RowMatrix gradientStepExponents_;
    RowMatrix gradientFeatureWeights_;

    OwnedTile gradientLogH_;
    std::array<OwnedTile, 2> gradientSources_;
    OwnedTile gradientNumerator_;
    OwnedTile gradientApproximation_;
    OwnedTile gradientH_;
};

} // namespace sunder::refined
