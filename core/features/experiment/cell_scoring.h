#pragma once

#include "core/external/system_runner.h"
#include "core/features/experiment/test_set.h"

namespace sunder {

struct CellScoringRequest {
    const std::filesystem::path& directory; ///< contains the cell's model
    const ExperimentPlan& plan;
    const TestSet& testSet;
    const SystemRunner& systemRunner;
    CellIndex cell;
    /// The result of an earlier run in which the system failed. Only the failed utterances are computed again.
    std::optional<CellResult> previousResult;
};

/// Scores the test utterances in parallel. `tuned` is not set in the result.
CellResult scoreCell(const CellScoringRequest& request, const TaskContext& taskContext);

} // namespace sunder
