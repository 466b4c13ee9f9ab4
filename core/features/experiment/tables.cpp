#include "core/features/experiment/tables.h"

#include "core/features/experiment/score_tables.h"
#include "core/features/report/relative_paths.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

Table makeTuningTable(const ExperimentResults& results) {
    const ExperimentPlan& plan = results.plan;
    const Metric& metric = plan.options.getTuningMetric();
    const bool showsSeed = plan.options.repeats > 1;
    Table table{.caption = "Settings chosen by validation " + std::string(metric.label), .header = {"Method"}};
    if (!plan.isPaired()) {
        table.header.insert(table.header.end(), {"SNR", "Noise"});
    }
    if (showsSeed) {
        table.header.emplace_back("Seed");
    }
    table.header.insert(table.header.end(), {"Settings", std::string(metric.label)});
    table.labelColumnCount = table.header.size() - 1;
    std::vector<CellIndex> cells = plan.cells();
    std::ranges::stable_sort(cells, {}, &CellIndex::condition);
    for (const CellIndex& cell : cells) {
        const Condition& condition = plan.conditions[cell.condition];
        const TunedSettings& tuned = results.cells.at(cell).tuned;
        if (!tuned.validationScore || plan.getComputedCell(cell) != cell) {
            continue;
        }
        std::vector row{condition.label};
        if (!plan.isPaired()) {
            row.insert(row.end(), {formatSnr(tuned.settings.snrDb), getNoiseLabel(plan, cell.noise)});
        }
        if (showsSeed) {
            row.push_back(condition.usesSeed() ? std::to_string(tuned.settings.seed) : "all");
        }
        row.push_back(condition.formatTunedValues(tuned.settings) + (tuned.notes.empty() ? "" : " !"));
        row.push_back(formatFixed(*tuned.validationScore, metric.getDecimalCount()));
        table.rows.push_back(std::move(row));
        if (!tuned.notes.empty()) {
            table.notes = {"A ! marks a value at the edge of its grid, beyond which a better one may lie."};
        }
    }
    return table;
}

Table makeSeedTable(const ExperimentResults& results) {
    const ExperimentPlan& plan = results.plan;
    std::vector<int> conditions = listShownConditions(plan, SummaryQuantity::Mean);
    std::erase_if(conditions, [&](int condition) { return !plan.conditions[condition].usesSeed(); });
    Table table{.caption = "Mean SDR (dB) of each seed",
                .header = {"Seed"},
                .notes = {"The other tables average the seeds, and their intervals leave out this spread."}};
    if (plan.options.repeats == 1 || conditions.empty()) {
        return table;
    }
    if (!plan.isPaired()) {
        table.header.emplace(table.header.begin(), "SNR");
    }
    table.labelColumnCount = table.header.size();
    for (const int condition : conditions) {
        table.header.push_back(plan.conditions[condition].label);
    }
    for (int snr = 0; snr < std::ssize(plan.options.snrsDb); ++snr) {
        for (int repeat = 0; repeat < plan.options.repeats; ++repeat) {
            std::vector<std::string>& row = table.rows.emplace_back();
            if (!plan.isPaired()) {
                row.push_back(formatSnr(plan.options.snrsDb[snr]));
            }
            row.push_back(std::to_string(plan.options.settings.seed + repeat));
            for (const int condition : conditions) {
                row.push_back(formatFixed(
                    computeDefinedMean(computeUtteranceScores(results, {snr, allNoises, condition}, repeat)), 2));
            }
        }
    }
    return table;
}

Table makeSystemsTable(const ExperimentResults& results) {
    const ExperimentPlan& plan = results.plan;
    Table table{.caption = "External systems",
                .header = {"System", "Mixtures", "Failed", "Median lag (ms)", "Lowest (ms)", "Highest (ms)"},
                .notes = {"The lag is the delay that was removed before scoring. It is positive for a late output."}};
    table.notes.append_range(describeSystemFailures(results));
    const auto formatLag = [&](double lagSamples) {
        return formatFixed(1000 * lagSamples / plan.options.settings.rateHz, 2);
    };
    for (const SystemSummary& system : summarizeSystems(results)) {
        const std::string& label = plan.conditions[system.condition].label;
        table.rows.push_back({label, std::to_string(system.mixtureCount), std::to_string(system.failureCount),
                              formatLag(system.medianLagSamples), formatLag(system.minLagSamples),
                              formatLag(system.maxLagSamples)});
        if (system.warningCount > 0) {
            table.notes.push_back(std::format("{} has warnings for {} of {} mixtures. The first was {}", label,
                                              system.warningCount, system.mixtureCount, system.firstWarning));
        }
    }
    return table;
}

/// A system's failures share one reason here, because each cause may name another file.
Table makeUndefinedScoresTable(const ExperimentResults& results) {
    std::map<std::pair<std::size_t, std::string>, std::size_t> counts;
    for (const CellResult& result : results.cells | std::views::values) {
        for (const auto& [column, series] : result.columns | std::views::enumerate) {
            for (const auto& [reason, utterances] : series.undefinedByReason) {
                const bool isFailure = !utterances.empty() && result.systemLog.failures.contains(utterances.front());
                counts[{column, isFailure ? "an external system failed" : removeAbsolutePaths(reason)}] +=
                    utterances.size();
            }
        }
    }
    Table table{.caption = "Undefined scores, which no mean includes",
                .header = {"Score", "Reason", "Rows"},
                .labelColumnCount = 2};
    for (const auto& [columnAndReason, count] : counts) {
        table.rows.push_back(
            {results.plan.columns()[columnAndReason.first].label, columnAndReason.second, std::to_string(count)});
    }
    return table;
}

} // namespace

ExperimentTables makeExperimentTables(const ExperimentResults& results, const Summary& summary,
                                      const TaskContext& taskContext) {
    const ExperimentPlan& plan = results.plan;
    ExperimentTables tables{.overview = makeOverviewTables(plan, summary),
                            .systems = {makeSystemsTable(results)},
                            .scores = makeScoreGroupTables(plan, summary, ScoreGroup::Paper, SummaryQuantity::Mean),
                            .improvements = {makePairwiseTable(results, summary, taskContext)},
                            .tuning = {makeTuningTable(results), makeSeedTable(results)},
                            .others = makeScoreGroupTables(plan, summary, ScoreGroup::Others, SummaryQuantity::Mean),
                            .undefined = {makeUndefinedScoresTable(results)}};
    tables.improvements.append_range(
        makeScoreGroupTables(plan, summary, ScoreGroup::Paper, SummaryQuantity::Improvement));
    tables.others.append_range(makeScoreGroupTables(plan, summary, ScoreGroup::Others, SummaryQuantity::Improvement));
    for (auto* group : {&tables.systems, &tables.improvements, &tables.tuning, &tables.undefined}) {
        std::erase_if(*group, [](const Table& table) { return table.rows.empty(); });
    }
    return tables;
}

} // namespace sunder
