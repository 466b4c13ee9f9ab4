#pragma once

#include "core/pipeline/test_set_scores.h"
#include "core/statistics/statistics.h"

namespace sunder {

/// One metric's mean over the test items for which it is defined.
struct MeanScore {
    Interval interval; ///< the bounds are NaN if `itemCount` is below 2, and the value is NaN if it is 0
    std::size_t itemCount = 0;
    std::string exclusionReason; ///< why the first excluded item has no score, or empty
};

/// Each list of means has one element for each of listMetrics().
struct TestSetSummary {
    std::vector<MeanScore> means;
    std::vector<MeanScore> mixtureMeans;
    std::vector<MeanScore> improvements;                      ///< of each item's score over its own unprocessed mixture
    std::vector<std::string> failures;                        ///< one line for each failed item, which names its file
    std::optional<std::pair<double, double>> lagRangeSeconds; ///< the lowest and highest lag of an external system
};

/// Computes the means with their 95% Student's t intervals. `results` has one element for each of `items`.
TestSetSummary summarizeTestSet(std::span<const TestItem> items, std::span<const TestItemScores> results,
                                const TaskContext& taskContext = {});

} // namespace sunder
