#pragma once

#include "core/methods/universal/trainer.h"

// The choices with which the built-in model is trained. The ablation benchmark varies them.
namespace sunder::universal {

/// Starts the dictionaries from sparse NMF of `source`.
Weights makeInitialWeights(const SegmentSource& source, std::uint32_t seed, const TaskContext& taskContext);

/// `source` must outlive the result.
ExamplePool makePretrainingPool(const SegmentSource& source, std::uint32_t seed);

TrainerOptions makePretrainingOptions(int stepCount);

} // namespace sunder::universal
