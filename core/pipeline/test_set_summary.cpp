#include "core/pipeline/test_set_summary.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

MeanScore computeMeanOverTestItems(std::span<const TestItemScores> results,
                                   const std::function<Score(const TestItemScores&)>& getScore,
                                   const TaskContext& taskContext) {
    taskContext.throwIfCancelled();
    MeanScore mean;
    std::vector<double> values;
    for (const TestItemScores& result : results) {
        if (const Score score = getScore(result)) {
            values.push_back(*score);
        } else if (mean.exclusionReason.empty()) {
            mean.exclusionReason = score.error();
        }
    }
    mean.interval = computeCrossedMeanInterval({&values, 1});
    mean.itemCount = values.size();
    return mean;
}

Score computeTestItemImprovement(const TestItemScores& result, Score Scores::* member) {
    const Score& score = result.scores.*member;
    const Score& unprocessed = result.mixtureScores.*member;
    if (!score || !unprocessed) {
        return score ? unprocessed : score;
    }
    return *score - *unprocessed;
}

} // namespace

TestSetSummary summarizeTestSet(std::span<const TestItem> items, std::span<const TestItemScores> results,
                                const TaskContext& taskContext) {
    const std::vector<MeanScore> emptyMeans(listMetrics().size());
    TestSetSummary summary{.means = emptyMeans, .mixtureMeans = emptyMeans, .improvements = emptyMeans};
    parallelFor(std::ssize(emptyMeans), [&](Index index) {
        const auto member = listMetrics()[index].member;
        summary.means[index] = computeMeanOverTestItems(
            results, [member](const TestItemScores& result) { return result.scores.*member; }, taskContext);
        summary.mixtureMeans[index] = computeMeanOverTestItems(
            results, [member](const TestItemScores& result) { return result.mixtureScores.*member; }, taskContext);
        summary.improvements[index] = computeMeanOverTestItems(
            results, [member](const TestItemScores& result) { return computeTestItemImprovement(result, member); },
            taskContext);
    });
    for (const auto& [item, result] : std::views::zip(items, results)) {
        if (!result.error.empty()) {
            const std::string fileName = getPrimaryFile(item).path.filename().string();
            summary.failures.push_back(result.error.contains(fileName) ? result.error : fileName + ": " + result.error);
        }
        if (const std::optional<double>& lag = result.lagSeconds) {
            const auto [lowest, highest] = summary.lagRangeSeconds.value_or(std::pair(*lag, *lag));
            summary.lagRangeSeconds.emplace(std::min(lowest, *lag), std::max(highest, *lag));
        }
    }
    return summary;
}

} // namespace sunder
