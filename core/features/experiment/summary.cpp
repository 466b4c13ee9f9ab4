#include "core/features/experiment/summary.h"

#include "core/base/parallel.h"
#include "core/features/report/relative_paths.h"
#include "core/features/report/table.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

namespace sunder {
namespace {

constexpr std::uint64_t bootstrapSeed = 1;

std::vector<double> removeUndefined(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values;
}

Average computeDefinedAverage(std::vector<double> values) {
    values = removeUndefined(std::move(values));
    return {computeBootstrapInterval(values, bootstrapSeed), static_cast<int>(values.size())};
}

std::string formatCountSuffix(const Average& average, std::size_t utteranceCount) {
    return std::cmp_equal(average.count, utteranceCount) ? "" : " (n = " + std::to_string(average.count) + ')';
}

std::string formatAverageWithInterval(const Average& average, int decimals, std::size_t utteranceCount,
                                      std::string (*formatNumber)(double, int)) {
    const auto& [value, low, high] = average.interval;
    const std::string interval = " [" + formatNumber(low, decimals) + ", " + formatNumber(high, decimals) + ']';
    return formatNumber(value, decimals) + (average.count > 1 ? interval : "") +
           formatCountSuffix(average, utteranceCount);
}

/// The finished means of the conditions that are not oracles, for the SNR, noise and score of `slice`.
std::vector<Average> listCompetingMeans(const ExperimentPlan& plan, const Summary& summary, const Slice& slice) {
    std::vector<Average> means;
    for (int condition = 0; condition < std::ssize(plan.conditions); ++condition) {
        const auto found = summary.find(slice.withCondition(condition));
        if (found != summary.end() && !plan.conditions[condition].isOracle()) {
            means.push_back(found->second.score);
        }
    }
    return means;
}

SystemSummary summarizeSystem(const ExperimentResults& results, int condition) {
    const ExperimentPlan& plan = results.plan;
    SystemSummary summary{.condition = condition};
    std::vector<double> lags;
    for (const auto& [cell, result] : results.cells) {
        if (cell.condition != condition || cell.repeat != 0) {
            continue;
        }
        const auto addMessages = [&](const std::map<int, std::string>& messages, int& count, std::string& first) {
            if (count == 0 && !messages.empty()) {
                const auto& [utterance, message] = *messages.begin();
                first = plan.formatMixtureName(cell, utterance) + ": " + removeAbsolutePaths(message);
            }
            count += static_cast<int>(messages.size());
        };
        summary.mixtureCount += static_cast<int>(plan.corpus.speech.test.size());
        addMessages(result.systemLog.failures, summary.failureCount, summary.firstFailure);
        addMessages(result.systemLog.warnings, summary.warningCount, summary.firstWarning);
        for (const Index lag : result.systemLog.lagSamples | std::views::values) {
            lags.push_back(static_cast<double>(lag));
        }
    }
    summary.minLagSamples = computeQuantile(lags, 0);
    summary.medianLagSamples = computeMedian(lags);
    summary.maxLagSamples = computeQuantile(lags, 1);
    return summary;
}

} // namespace

std::vector<double> computeUtteranceScores(const ExperimentResults& results, const Slice& slice,
                                           std::optional<int> onlyRepeat) {
    const ExperimentPlan& plan = results.plan;
    const auto repeats = std::views::iota(onlyRepeat.value_or(0), onlyRepeat.value_or(plan.options.repeats - 1) + 1);
    const bool all = slice.noise == allNoises;
    const auto noises =
        std::views::iota(all ? 0 : slice.noise, all ? static_cast<int>(plan.corpus.noises.size()) : slice.noise + 1);
    Eigen::ArrayXd means = Eigen::ArrayXd::Zero(std::ssize(plan.corpus.speech.test));
    for (const int noise : noises) {
        for (const int repeat : repeats) {
            const auto cell = results.cells.find({slice.snr, noise, slice.condition, repeat});
            if (cell == results.cells.end()) {
                return {};
            }
            means += Eigen::ArrayXd::Map(cell->second.columns[slice.column].values.data(), means.size());
        }
    }
    means /= static_cast<double>(noises.size() * repeats.size());
    return {means.begin(), means.end()};
}

double computeDefinedMean(std::vector<double> values) {
    return computeMean(removeUndefined(std::move(values)));
}

Average computeAverage(const ExperimentResults& results, const Slice& slice) {
    return computeDefinedAverage(computeUtteranceScores(results, slice));
}

Average computeImprovement(const ExperimentResults& results, const Slice& slice, int referenceCondition) {
    return computeDefinedAverage(
        {std::from_range,
         std::views::zip_transform(std::minus{}, computeUtteranceScores(results, slice),
                                   computeUtteranceScores(results, slice.withCondition(referenceCondition)))});
}

Summary summarizeExperiment(const ExperimentResults& results, std::optional<int> column,
                            const TaskContext& taskContext) {
    const ExperimentPlan& plan = results.plan;
    const auto makeIndexRange = [](std::size_t count) { return std::views::iota(0, static_cast<int>(count)); };
    std::vector<std::pair<Slice, SliceSummary>> entries;
    for (const auto [snr, noise, condition, columnIndex] :
         std::views::cartesian_product(makeIndexRange(plan.options.snrsDb.size()), listNoiseRows(plan),
                                       makeIndexRange(plan.conditions.size()), makeIndexRange(plan.columns().size()))) {
        const Slice slice{snr, noise, condition, columnIndex};
        if (columnIndex == column.value_or(columnIndex) && !computeUtteranceScores(results, slice).empty()) {
            entries.emplace_back(slice, SliceSummary());
        }
    }
    parallelFor(std::ssize(entries), [&](Index i) {
        auto& [slice, summary] = entries[i];
        taskContext.throwIfCancelled();
        summary.score = computeAverage(results, slice);
        taskContext.throwIfCancelled();
        summary.improvement = computeImprovement(results, slice, plan.baseline);
    });
    return {entries.begin(), entries.end()};
}

std::optional<Average> findAverage(const ExperimentPlan& plan, const Summary& summary, const Slice& slice,
                                   SummaryQuantity quantity) {
    const bool isImprovement = quantity == SummaryQuantity::Improvement;
    const auto found = summary.find(slice);
    if (found == summary.end() || (isImprovement && !summary.contains(slice.withCondition(plan.baseline)))) {
        return std::nullopt;
    }
    return isImprovement ? found->second.improvement : found->second.score;
}

bool isWorseThanUnprocessed(const ExperimentPlan& plan, const Summary& summary, const Slice& slice) {
    const auto mean = findAverage(plan, summary, slice, SummaryQuantity::Mean);
    const auto unprocessed = findAverage(plan, summary, slice.withCondition(0), SummaryQuantity::Mean);
    const ScoreColumn column = plan.columns()[slice.column];
    return mean && unprocessed && mean->count > 0 && mean->count == unprocessed->count &&
           column.key != findMetric(&Scores::sar).key &&
           isWorseScore(mean->interval.value, unprocessed->interval.value, column.decimals);
}

bool hasFewerUtterances(const ExperimentPlan& plan, const Summary& summary, const Slice& slice) {
    const auto mean = findAverage(plan, summary, slice, SummaryQuantity::Mean);
    return mean && std::ranges::any_of(listCompetingMeans(plan, summary, slice),
                                       [&](const Average& other) { return other.count > mean->count; });
}

bool isBestMean(const ExperimentPlan& plan, const Summary& summary, const Slice& slice) {
    const auto mean = findAverage(plan, summary, slice, SummaryQuantity::Mean);
    const std::vector<Average> means = listCompetingMeans(plan, summary, slice);
    if (!mean || mean->count == 0 || means.size() < 2 || plan.conditions[slice.condition].isOracle()) {
        return false;
    }
    const Average best = std::ranges::max(means, {}, [](const Average& other) {
        return std::pair(other.count, other.count > 0 ? other.interval.value : 0);
    });
    const int decimals = plan.columns()[slice.column].decimals;
    return mean->count == best.count &&
           formatFixed(mean->interval.value, decimals) == formatFixed(best.interval.value, decimals);
}

std::vector<SystemSummary> summarizeSystems(const ExperimentResults& results) {
    std::vector<SystemSummary> summaries;
    for (int condition = 0; condition < std::ssize(results.plan.conditions); ++condition) {
        if (results.plan.conditions[condition].system) {
            summaries.push_back(summarizeSystem(results, condition));
        }
    }
    return summaries;
}

std::vector<std::string> describeSystemFailures(const ExperimentResults& results) {
    std::vector<std::string> sentences;
    for (const SystemSummary& system : summarizeSystems(results)) {
        if (system.failureCount > 0) {
            sentences.push_back(std::format(
                "{} failed on {} of {} mixtures, which its means omit and the next run retries. The first was {}",
                results.plan.conditions[system.condition].label, system.failureCount, system.mixtureCount,
                system.firstFailure));
        }
    }
    return sentences;
}

std::vector<int> listNoiseRows(const ExperimentPlan& plan) {
    std::vector<int> rows(std::from_range, std::views::iota(0, static_cast<int>(plan.corpus.noises.size())));
    if (rows.size() > 1) {
        rows.push_back(allNoises);
    }
    return rows;
}

std::vector<int> listShownConditions(const ExperimentPlan& plan, SummaryQuantity quantity) {
    std::vector<int> conditions(std::from_range, std::views::iota(0, static_cast<int>(plan.conditions.size())));
    if (quantity == SummaryQuantity::Improvement) {
        std::erase_if(conditions, [&](int condition) { return condition == 0 || condition == plan.baseline; });
    }
    return conditions;
}

std::string getNoiseLabel(const ExperimentPlan& plan, int noise) {
    return noise == allNoises ? "Mean" : plan.corpus.noises[noise].name;
}

std::string formatMeanScore(const Average& average, int decimals, std::size_t utteranceCount) {
    return formatFixed(average.interval.value, decimals) + formatCountSuffix(average, utteranceCount);
}

std::string formatMeanWithInterval(const Average& average, int decimals, std::size_t utteranceCount) {
    return formatAverageWithInterval(average, decimals, utteranceCount, formatFixed);
}

std::string formatImprovement(const Average& improvement, int decimals, std::size_t utteranceCount) {
    return formatAverageWithInterval(improvement, decimals, utteranceCount, formatSigned);
}

} // namespace sunder
