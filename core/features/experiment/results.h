#pragma once

#include "core/features/experiment/plan.h"

#include <map>

namespace sunder {

/// The result of a cell's grid search on the validation set.
struct TunedSettings {
    Settings settings;
    std::optional<double> validationScore; ///< nullopt if the condition has no grid
    std::vector<std::string> notes;        ///< warnings, such as a value at the boundary of its grid
};

/// The values of one score, by test utterance.
struct ScoreSeries {
    std::vector<double> values;                                ///< NaN where undefined
    std::map<std::string, std::vector<int>> undefinedByReason; ///< ascending utterance indices, by reason

    /// Appends the score of the next utterance.
    void add(const Score& score);

    [[nodiscard]] Score getScore(int utterance) const;
};

/// What an external system did, by utterance index.
struct SystemLog {
    std::map<int, Index> lagSamples;     ///< the delay that was removed, at the experiment's rate
    std::map<int, std::string> failures; ///< the cause; all scores of that utterance are undefined
    std::map<int, std::string> warnings;
};

struct CellResult {
    TunedSettings tuned;
    std::vector<ScoreSeries> columns; ///< in the order of ExperimentPlan::columns()
    SystemLog systemLog;              ///< empty unless the condition is a system
};

struct ExperimentResults {
    ExperimentPlan plan;
    std::map<CellIndex, CellResult> cells; ///< finished cells only

    [[nodiscard]] bool isComplete() const { return cells.size() == plan.cells().size(); }
};

/// Reads the finished cells of `plan` from `directory`. Throws Error.
ExperimentResults collectResults(const std::filesystem::path& directory, const ExperimentPlan& plan,
                                 const TaskContext& taskContext = {});

/// Reads the output directory of a complete or partial experiment. Throws Error.
ExperimentResults readExperiment(const std::filesystem::path& directory, const TaskContext& taskContext = {});

} // namespace sunder
