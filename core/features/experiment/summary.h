#pragma once

#include "core/features/experiment/results.h"
#include "core/statistics/statistics.h"

namespace sunder {

/// A noise index that selects the mean over all noises.
inline constexpr int allNoises = -1;

/// Identifies one value of a summary table.
struct Slice {
    int snr = 0;
    int noise = allNoises;
    int condition = 0;
    int column = 0;

    auto operator<=>(const Slice&) const = default;

    [[nodiscard]] Slice withCondition(int otherCondition) const { return {snr, noise, otherCondition, column}; }
};

/// A mean over utterances, with its 95% bootstrap interval.
struct Average {
    Interval interval;
    int count = 0; ///< number of utterances whose score is defined
};

/// The score of each utterance, averaged over the seeds (or for `onlyRepeat`) and the noises of `slice`. A score is NaN
/// if any of its terms is undefined, so that all noises have equal weight. Empty if a required cell is unfinished.
std::vector<double> computeUtteranceScores(const ExperimentResults& results, const Slice& slice,
                                           std::optional<int> onlyRepeat = {});

/// The mean of the values that are not NaN.
double computeDefinedMean(std::vector<double> values);

/// The bootstrap resamples utterances, because the same utterances are used for every noise and seed.
Average computeAverage(const ExperimentResults& results, const Slice& slice);

/// The score of `slice` minus that of `referenceCondition`, on the utterances for which both are defined.
Average computeImprovement(const ExperimentResults& results, const Slice& slice, int referenceCondition);

struct SliceSummary {
    Average score;
    Average improvement; ///< relative to the plan's baseline
};

using Summary = std::map<Slice, SliceSummary>;

/// Summarizes the finished slices of `column`, or of all columns if it is nullopt.
Summary summarizeExperiment(const ExperimentResults& results, std::optional<int> column,
                            const TaskContext& taskContext = {});

/// Selects which average of a SliceSummary is shown.
enum class SummaryQuantity { Mean, Improvement };

/// Returns nullopt while `slice` is unfinished or, for an improvement, while its baseline is.
std::optional<Average> findAverage(const ExperimentPlan& plan, const Summary& summary, const Slice& slice,
                                   SummaryQuantity quantity);

/// Whether the mean of `slice` is below that of the unprocessed mixture by at least one unit of the last displayed
/// decimal. Always false for SAR, as in Metric::isWorse(), and for means over different numbers of utterances.
bool isWorseThanUnprocessed(const ExperimentPlan& plan, const Summary& summary, const Slice& slice);

/// Whether the mean of `slice` covers fewer utterances than that of another condition, and so is not comparable.
bool hasFewerUtterances(const ExperimentPlan& plan, const Summary& summary, const Slice& slice);

/// Whether the mean of `slice`, as displayed, is the highest of several finished conditions. Oracles and means over
/// fewer utterances do not compete.
bool isBestMean(const ExperimentPlan& plan, const Summary& summary, const Slice& slice);

/// The lags and failures of one external system, over the mixtures of its finished cells.
struct SystemSummary {
    int condition = 0;
    int mixtureCount = 0;
    int failureCount = 0;
    std::string firstFailure; ///< names the mixture and the cause
    int warningCount = 0;
    std::string firstWarning;
    double minLagSamples = 0; ///< the lags are NaN if the system gave no output
    double medianLagSamples = 0;
    double maxLagSamples = 0;
};

/// One entry for each system, in the order of the conditions.
std::vector<SystemSummary> summarizeSystems(const ExperimentResults& results);

/// A sentence for each system that failed, with the count and the first cause.
std::vector<std::string> describeSystemFailures(const ExperimentResults& results);

/// The noise index of each table row: every noise, then allNoises if there are several.
std::vector<int> listNoiseRows(const ExperimentPlan& plan);

/// The conditions for which `quantity` is shown. Improvements exclude the baseline and the unprocessed mixture.
std::vector<int> listShownConditions(const ExperimentPlan& plan, SummaryQuantity quantity);

/// The noise's name, or "Mean".
std::string getNoiseLabel(const ExperimentPlan& plan, int noise);

/// "4.75", or "4.75 (n = 30)" if fewer than `utteranceCount` scores are defined.
std::string formatMeanScore(const Average& average, int decimals, std::size_t utteranceCount);

/// "4.75 [4.20, 5.31]", with the same count suffix as formatMeanScore().
std::string formatMeanWithInterval(const Average& average, int decimals, std::size_t utteranceCount);

/// "+0.95 [+0.70, +1.21]", with the same count suffix as formatMeanScore().
std::string formatImprovement(const Average& improvement, int decimals, std::size_t utteranceCount);

} // namespace sunder
