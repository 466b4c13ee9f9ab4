#pragma once

#include "core/pipeline/tuning.h"
#include "core/statistics/statistics.h"

#include <optional>
#include <string>
#include <vector>

// The uncertainty of a grid search. docs/tuning.md states the rules.
namespace sunder {

/// A mean over seeds and over the validation mixtures that have a score for every seed.
struct TuningEstimate {
    Interval interval; ///< its bounds are NaN with fewer than two mixtures, and so is its value with none
    int mixtureCount = 0;
    int seedCount = 0;

    [[nodiscard]] bool hasInterval() const { return mixtureCount >= 2; }
};

/// The mean of `metric` at `point`, with its 95% interval.
TuningEstimate estimatePointScore(const SweepPoint& point, const Metric& metric);

/// For example "7.75 [6.90, 8.60], n = 8", or "n = 8 × 3 seeds" with several seeds.
std::string formatTuningEstimate(const TuningEstimate& estimate, const Metric& metric);

/// The conclusions of a finished grid search for one metric. Indices refer to Sweep::points.
struct SweepSummary {
    std::size_t bestIndex = 0;
    TuningEstimate bestScore;

    /// For each point, whether the interval of its paired difference from the best point includes 0. It is true for
    /// the best point itself. Empty if `bestScore` has no interval.
    std::vector<bool> isTied;
    std::optional<int> tiedCount; ///< excludes the best point; unset if `isTied` is empty

    /// The point that the best is described against: each weight at 0, or else nearest to the preset's value. Unset if
    /// that point is the best or has no score, in which case the reference is the unprocessed audio.
    std::optional<std::size_t> referenceIndex;
    TuningEstimate improvement; ///< the best point's score minus the reference's

    std::string uncertaintyText; ///< the number of ties, and the sources of variation that the intervals omit
    std::string tradeOffText;    ///< one sentence; empty if the best point has no distortion metrics
};

/// All points have the same seed count. Throws Error if no point has
/// `metric`.
SweepSummary summarizeSweep(const Sweep& sweep, const Metric& metric);

} // namespace sunder
