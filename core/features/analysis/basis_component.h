#pragma once

#include "core/pipeline/snapshot.h"

namespace sunder {

/// The part of the mixture that row `row` of the activations explains. The components of all rows sum to the mixture.
/// `snapshot` must have a separation with activations.
Track extractBasisComponent(const Snapshot& snapshot, int row, const TaskContext& taskContext = {});

} // namespace sunder
