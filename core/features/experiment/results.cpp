#include "core/features/experiment/results.h"

#include "core/features/experiment/manifest.h"
#include "core/features/experiment/store.h"

#include <algorithm>
#include <cmath>

namespace sunder {

void ScoreSeries::add(const Score& score) {
    if (!score) {
        undefinedByReason[score.error()].push_back(static_cast<int>(values.size()));
    }
    values.push_back(score.value_or(std::numeric_limits<double>::quiet_NaN()));
}

Score ScoreSeries::getScore(int utterance) const {
    if (!std::isnan(values[utterance])) {
        return values[utterance];
    }
    for (const auto& [reason, utterances] : undefinedByReason) {
        if (std::ranges::binary_search(utterances, utterance)) {
            return std::unexpected(reason);
        }
    }
    return values[utterance];
}

ExperimentResults collectResults(const std::filesystem::path& directory, const ExperimentPlan& plan,
                                 const TaskContext& taskContext) {
    ExperimentResults results{.plan = plan};
    const ExperimentStore store(directory, plan);
    for (const CellIndex& cell : plan.cells()) {
        taskContext.throwIfCancelled();
        if (auto result = store.findResult(cell)) {
            results.cells.emplace(cell, std::move(*result));
        }
    }
    return results;
}

ExperimentResults readExperiment(const std::filesystem::path& directory, const TaskContext& taskContext) {
    return collectResults(directory, readPlan(directory), taskContext);
}

} // namespace sunder
