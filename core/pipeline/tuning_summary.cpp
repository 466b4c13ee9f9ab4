#include "core/pipeline/tuning_summary.h"

#include "core/model/presets.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace sunder {
namespace {

using ScoresBySeed = std::vector<std::vector<Scores>>;

/// Estimates the mean of `scores`, or of their paired differences from `subtrahend` unless that is null.
TuningEstimate estimateCrossedMean(const ScoresBySeed& scores, const ScoresBySeed* subtrahend, const Metric& metric) {
    std::vector<std::vector<double>> rows(scores.size());
    for (std::size_t mixture = 0; !scores.empty() && mixture < scores.front().size(); ++mixture) {
        const auto isDefined = [&](const std::vector<Scores>& row) {
            return (row[mixture].*metric.member).has_value();
        };
        if (!std::ranges::all_of(scores, isDefined) ||
            (subtrahend != nullptr && !std::ranges::all_of(*subtrahend, isDefined))) {
            continue;
        }
        for (std::size_t seed = 0; seed < scores.size(); ++seed) {
            rows[seed].push_back(*(scores[seed][mixture].*metric.member) -
                                 (subtrahend != nullptr ? *((*subtrahend)[seed][mixture].*metric.member) : 0));
        }
    }
    return {.interval = computeCrossedMeanInterval(rows),
            .mixtureCount = rows.empty() ? 0 : static_cast<int>(rows.front().size()),
            .seedCount = static_cast<int>(rows.size())};
}

std::optional<std::size_t> findReferencePointIndex(const Sweep& sweep, const SweepPoint& best, const Metric& metric) {
    Settings reference = selectMethod(findBasePreset(best.settings).settings, best.settings.method);
    for (const TuningAxis& axis : sweep.axes) {
        if (axis.values.front() == 0) {
            getParameter(axis.key).set(reference, 0);
        }
    }
    const auto found =
        std::ranges::find(sweep.points, findNearestGridPosition(sweep.axes, reference), &SweepPoint::position);
    if (found == sweep.points.end() || &*found == &best || !(found->scores.*metric.member) || !found->tradeOff) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(found - sweep.points.begin());
}

std::string formatIntervalSuffix(const TuningEstimate& estimate, const Metric& metric) {
    return estimate.hasInterval() ? std::format(" [{0:.{2}f}, {1:.{2}f}]", estimate.interval.low,
                                                estimate.interval.high, metric.getDecimalCount())
                                  : "";
}

std::string describeSweepUncertainty(const Sweep& sweep, const SweepSummary& summary) {
    const TuningEstimate& score = summary.bestScore;
    const bool omitsSeeds =
        score.seedCount == 1 && getMethod(sweep.points.front().settings.method).usesParameter("seed");
    const std::string seedText = omitsSeeds ? " Seed variation is not included." : "";
    if (!summary.tiedCount) {
        return "No interval exists with one validation mixture: give two or more validation speech files." + seedText;
    }
    return std::format("{} of the {} other settings cannot be told from the best (95% confidence, {} mixtures{}).{}",
                       *summary.tiedCount, sweep.points.size() - 1, score.mixtureCount,
                       score.seedCount > 1 ? std::format(" × {} seeds", score.seedCount) : "", seedText);
}

/// Describes a change of level, for example "3.1 dB less".
std::string formatLevelChange(double changeDb) {
    return std::format("{:.1f} dB {}", std::abs(changeDb), changeDb < 0 ? "less" : "more");
}

std::string describeSweepTradeOff(const Sweep& sweep, const SweepSummary& summary, const Metric& metric) {
    const std::optional<DistortionMetrics>& best = sweep.points[summary.bestIndex].tradeOff;
    if (!best) {
        return {};
    }
    std::string text;
    if (summary.referenceIndex) {
        const SweepPoint& reference = sweep.points[*summary.referenceIndex];
        text = std::format("Against {}, the best setting leaves {} noise and distorts the speech {}",
                           formatAxisValues(reference.settings, sweep.axes),
                           formatLevelChange(best->residualNoiseDb - reference.tradeOff->residualNoiseDb),
                           formatLevelChange(best->speechDistortionDb - reference.tradeOff->speechDistortionDb));
    } else {
        text = std::format("Against no processing, the best setting leaves {} noise with {:.1f} dB speech distortion",
                           formatLevelChange(best->residualNoiseDb), best->speechDistortionDb);
    }
    if (summary.improvement.mixtureCount > 0) {
        text += std::format(", for {:+.{}f} {}{}{}{}", summary.improvement.interval.value, metric.getDecimalCount(),
                            metric.unit, metric.unit.empty() ? "" : " ", metric.label,
                            formatIntervalSuffix(summary.improvement, metric));
    }
    return text + '.';
}

} // namespace

TuningEstimate estimatePointScore(const SweepPoint& point, const Metric& metric) {
    return estimateCrossedMean(point.mixtureScores, nullptr, metric);
}

std::string formatTuningEstimate(const TuningEstimate& estimate, const Metric& metric) {
    return std::format("{:.{}f}{}, n = {}{}", estimate.interval.value, metric.getDecimalCount(),
                       formatIntervalSuffix(estimate, metric), estimate.mixtureCount,
                       estimate.seedCount > 1 ? std::format(" × {} seeds", estimate.seedCount) : "");
}

SweepSummary summarizeSweep(const Sweep& sweep, const Metric& metric) {
    const SweepPoint& best = sweep.findBestPoint(metric.member);
    const auto estimateAdvantageOver = [&](const SweepPoint& point) {
        return estimateCrossedMean(best.mixtureScores, &point.mixtureScores, metric);
    };
    SweepSummary summary{.bestIndex = static_cast<std::size_t>(&best - sweep.points.data()),
                         .bestScore = estimatePointScore(best, metric),
                         .referenceIndex = findReferencePointIndex(sweep, best, metric)};
    if (summary.bestScore.hasInterval()) {
        for (const SweepPoint& point : sweep.points) {
            // A NaN bound, from too few mixtures in common, is no evidence of a difference.
            const bool isWorse = &point != &best && estimateAdvantageOver(point).interval.low > 0;
            summary.isTied.push_back(!isWorse && (point.scores.*metric.member).has_value());
        }
        summary.tiedCount = static_cast<int>(std::ranges::count(summary.isTied, true)) - 1;
    }
    if (summary.referenceIndex) {
        summary.improvement = estimateAdvantageOver(sweep.points[*summary.referenceIndex]);
    } else if (!sweep.unprocessedMixtureScores.empty()) {
        const ScoresBySeed unprocessed(best.mixtureScores.size(), sweep.unprocessedMixtureScores);
        summary.improvement = estimateCrossedMean(best.mixtureScores, &unprocessed, metric);
    }
    summary.uncertaintyText = describeSweepUncertainty(sweep, summary);
    summary.tradeOffText = describeSweepTradeOff(sweep, summary, metric);
    return summary;
}

} // namespace sunder
