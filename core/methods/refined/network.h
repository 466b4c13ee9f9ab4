#pragma once

#include "core/base/task_context.h"
#include "core/methods/learning/unrolled_update.h"
#include "core/methods/refined/features.h"
#include "core/methods/refined/weights.h"

#include <vector>

namespace sunder::refined {

/// For limitSuppression(): the network attenuates even clean speech slightly. Chosen on validation audio: -27 dB.
inline constexpr double limiterThreshold = 0.002;

/// Weights, packed for the kernels.
struct Network {
    void pack(const Weights& newWeights, bool bfloat16);

    Weights weights;
    FeatureRowTable featureRowTable;
    RowMatrix A;          ///< the analysis dictionary, times the input weights
    RowVector columnSums; ///< A' 1
    RowVector logColumnSums;
    learning::PackedPair packedA;
    std::array<learning::PackedPair, 2> B; ///< the synthesis dictionary of each source
};

/// The forward pass of one tile, with the intermediate values that backpropagation needs.
struct Tape {
    explicit Tape(const Weights& shape);

    struct Step {
        OwnedTile H;                    ///< before the step
        OwnedTile inverseApproximation; ///< 1 / A H
        OwnedTile ratios;               ///< X / A H
        OwnedTile numerator;            ///< A' (X / A H)
        OwnedTile logFactor;            ///< logarithm of the multiplier of update (1)
    };

    OwnedTile inputs; ///< Features::inputs, which runForwardPass() scales in place
    OwnedTile contextFeatures;
    std::vector<Step> steps;
    OwnedTile logH;
    OwnedTile H; ///< after the last step, with each frame's largest activation at 1
    std::array<OwnedTile, 2> sources;
    OwnedTile mask;
};

/// Computes `tape.H` from `tape.inputs` by unrolled steps of update (1) from H = 1. Each step's multiplier is raised to
/// its learned exponent.
void runForwardPass(const Network& network, Tape& tape, const TaskContext& taskContext);

/// Computes `tape.mask` from `tape.H` and `tape.contextFeatures`. The weights are trained for `exponent` = 2.
void computeMask(const Network& network, Tape& tape, double exponent);

} // namespace sunder::refined
