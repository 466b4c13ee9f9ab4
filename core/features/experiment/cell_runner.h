#pragma once

#include "core/features/experiment/run.h"

namespace sunder {

/// Tunes, scores and stores `cells` on all cores, calling `request.onCell` for each.
void computeCells(const ExperimentPlan& plan, std::span<const CellIndex> cells, const RunRequest& request,
                  const TaskContext& taskContext);

} // namespace sunder
