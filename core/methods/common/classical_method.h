#pragma once

#include "core/model/method.h"

#include <functional>

namespace sunder {

/// The input of a suppression rule for one frame.
struct TrackedFrame {
    Eigen::ArrayXf posteriorSnr; ///< each bin's power over its noise power; positive and finite
    double snrDb = 0;            ///< the same ratio for the sums over all bins
};

/// Computes a frame's mask, which may exceed 1. It is called for consecutive frames, and may keep state between them.
using SuppressionRule = std::function<void(const TrackedFrame& frame, Eigen::ArrayXf& mask)>;

/// The estimator that applies `rule` to the output of NoiseTracker. It copies `rule` whenever it needs the initial
/// state.
std::unique_ptr<MaskEstimator> makeClassicalEstimator(const Model& model, SuppressionRule rule);

/// Computes a mask from each bin's a priori and a posteriori SNR.
using PriorSnrRule = void (*)(const Eigen::ArrayXf& priorSnr, const Eigen::ArrayXf& posteriorSnr, Eigen::ArrayXf& mask);

/// The estimator that applies `rule` to the decision-directed a priori SNR (Ephraim and Malah 1984).
std::unique_ptr<MaskEstimator> makeDecisionDirectedEstimator(const Model& model, const SeparationConfig& config,
                                                             PriorSnrRule rule);

/// Adds the window and the parameters that every method without training has.
MethodDescriptor completeUntrainedMethod(MethodDescriptor descriptor);

/// Also adds the parameters and the tuning axes of makeDecisionDirectedEstimator().
MethodDescriptor completeDecisionDirectedMethod(MethodDescriptor descriptor);

} // namespace sunder
