#pragma once

#include "core/features/experiment/summary.h"
#include "core/features/report/table.h"

namespace sunder {

// Tables of means and improvements. `summary` covers all columns of complete results.

enum class ScoreGroup {
    Paper, ///< SDR and PESQ
    Others
};

/// For each SNR, the mean over all noises with its interval: a row for each condition and a column for each score.
std::vector<Table> makeOverviewTables(const ExperimentPlan& plan, const Summary& summary);

/// For each SNR, the values by score, noise and condition. Few conditions are columns, and many are rows. There are no
/// tables of means where they would repeat the overview.
std::vector<Table> makeScoreGroupTables(const ExperimentPlan& plan, const Summary& summary, ScoreGroup group,
                                        SummaryQuantity quantity);

/// The improvement of each condition over each previous one. Among many conditions, the only references are the
/// unprocessed mixture, the baseline and the condition with the best SDR.
Table makePairwiseTable(const ExperimentResults& results, const Summary& summary, const TaskContext& taskContext);

} // namespace sunder
