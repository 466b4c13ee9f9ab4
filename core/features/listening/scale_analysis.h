#pragma once

#include "core/features/listening/analysis.h"

namespace sunder {

/// Summarizes and compares `conditions` on the scale with index `scaleIndex`. `records` must be merged and screened.
ScaleAnalysis analyzeScale(std::span<const ResponseRecord> records, std::span<const std::string> conditions,
                           int scaleIndex, const TaskContext& taskContext);

/// Summarizes each of `conditions`, which all occur in `records`, without comparing them. `records` must be merged.
std::vector<ConditionSummary> summarizeConditions(std::span<const ResponseRecord> records,
                                                  std::span<const std::string> conditions, int scaleIndex,
                                                  const TaskContext& taskContext);

/// Sets the `corrected` value of member `p` in each of `rows`, treating all rows as one family.
template <typename Row>
void adjustPValueFamily(std::vector<Row>& rows, PValue Row::* p) {
    const std::vector raw(std::from_range, rows | std::views::transform([p](const Row& row) { return (row.*p).raw; }));
    for (auto&& [row, corrected] : std::views::zip(rows, adjustPValuesHochberg(raw))) {
        (row.*p).corrected = corrected;
    }
}

} // namespace sunder
