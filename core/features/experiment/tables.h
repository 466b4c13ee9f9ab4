#pragma once

#include "core/features/experiment/summary.h"
#include "core/features/report/table.h"

namespace sunder {

/// All tables of an experiment, grouped by report section. No table is empty.
struct ExperimentTables {
    /// For each SNR, a row for each condition and a column for each score.
    std::vector<Table> overview;
    /// The lags and failures of the external systems.
    std::vector<Table> systems;
    /// For each SNR, the paper's scores (SDR and PESQ) by noise and condition, unless the overview has them all.
    std::vector<Table> scores;
    /// The improvement of each condition over other conditions, then over the baseline for each noise.
    std::vector<Table> improvements;
    /// The tuned settings and, with several repeats, the mean of each seed.
    std::vector<Table> tuning;
    /// The means and improvements of the other scores.
    std::vector<Table> others;
    /// The number of undefined scores, by reason.
    std::vector<Table> undefined;
};

/// `results` must be complete, and `summary` must cover all columns.
ExperimentTables makeExperimentTables(const ExperimentResults& results, const Summary& summary,
                                      const TaskContext& taskContext = {});

} // namespace sunder
