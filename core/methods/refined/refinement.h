#pragma once

#include "core/methods/refined/examples.h"
#include "core/nmf/history.h"

namespace sunder::refined {

struct RefinementTask {
    const Matrix& dictionaries; ///< initial value: the speech bases, followed by an equal number of noise bases
    SourceAudio training;
    SourceAudio validation;
    int steps = 0;
    std::uint32_t seed = 1;
    Precision precision = Precision::Float32;
    Hyperparameters hyperparameters;
    std::function<void(const RefinementLoss&)> onLoss;
};

struct Refinement {
    Weights weights; ///< the checkpoint with the lowest validation loss
    std::vector<RefinementLoss> losses;
};

/// Estimates the peak memory use of refineDictionaries() for a RefinementTask::dictionaries of `binCount` x
/// `basisCount`. `basisCount` includes both sources.
std::uint64_t estimateRefinementBytes(Index binCount, Index basisCount);

/// Trains the dictionaries end to end through the separation, after Weninger et al. (2014) and Le Roux et al. (2015).
/// The caller checks estimateRefinementBytes() against the available memory.
Refinement refineDictionaries(const RefinementTask& task, const TaskContext& taskContext);

} // namespace sunder::refined
