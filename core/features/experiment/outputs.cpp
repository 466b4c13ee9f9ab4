#include "core/features/experiment/outputs.h"

#include "core/base/error.h"
#include "core/features/experiment/output_writer.h"
#include "core/features/experiment/report.h"
#include "core/features/experiment/tables.h"
#include "core/features/report/relative_paths.h"
#include "core/io/escaping.h"
#include "core/io/files.h"
#include "core/model/parameters.h"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// These columns precede the scores in every results.csv, so that scripts can rely on the columns' positions.
constexpr auto fixedParameterColumns = std::to_array<std::string_view>({"lambda_s", "lambda_n", "mu", "sparsity"});

void requireComplete(const fs::path& directory, const ExperimentResults& results) {
    const std::vector<CellIndex> cells = results.plan.cells();
    for (const CellIndex& cell : cells) {
        if (!results.cells.contains(cell)) {
            throw Error(directory, "lacks " + std::to_string(cells.size() - results.cells.size()) + " of the " +
                                       std::to_string(cells.size()) + " results, such as " +
                                       results.plan.formatCellName(cell) +
                                       ". Run the missing shards, or the experiment without --shard and --merge");
        }
    }
}

/// The other parameters that a method of `plan` tunes by default or on request. Their columns come last.
std::vector<std::string_view> listExtraParameterColumns(const ExperimentPlan& plan) {
    std::vector<std::string_view> keys;
    for (const Parameter& parameter : getParameters()) {
        const auto isTunedBy = [&](const Condition& condition) {
            return condition.settings && (std::ranges::contains(condition.axes, parameter.key, &TuningAxis::key) ||
                                          std::ranges::contains(getMethod(condition.settings->method).tuningAxes,
                                                                parameter.key, &TuningAxis::key));
        };
        if (!std::ranges::contains(fixedParameterColumns, parameter.key) &&
            std::ranges::any_of(plan.conditions, isTunedBy)) {
            keys.push_back(parameter.key);
        }
    }
    return keys;
}

/// A cell is empty unless the condition uses its parameter.
std::vector<std::string> formatParameterCells(std::span<const std::string_view> keys, const Condition& condition,
                                              const Settings& settings) {
    std::vector<std::string> cells;
    for (const std::string_view key : keys) {
        const Parameter& parameter = getParameter(key);
        const double value = parameter.get(settings);
        const std::string text = parameter.choices.empty() ? formatCsvNumber(value) : parameter.format(value);
        cells.push_back(condition.settings && getMethod(settings.method).usesParameter(key) ? text : "");
    }
    return cells;
}

std::string formatSnrCell(const ExperimentPlan& plan, int snr) {
    return plan.isPaired() ? "" : formatCsvNumber(plan.options.snrsDb[snr]);
}

/// The scores of one utterance, then the reasons for the undefined ones.
std::vector<std::string> formatScoreCells(const std::vector<ScoreColumn>& columns, const CellResult& result,
                                          int utterance) {
    if (const auto failure = result.systemLog.failures.find(utterance); failure != result.systemLog.failures.end()) {
        std::vector<std::string> cells(columns.size());
        cells.push_back(escapeCsv("the system failed: " + removeAbsolutePaths(failure->second)));
        return cells;
    }
    std::vector<std::string> cells;
    std::vector<std::string> reasons;
    for (const auto& [column, series] : std::views::zip(columns, result.columns)) {
        const Score score = series.getScore(utterance);
        cells.push_back(score ? formatCsvNumber(*score) : "");
        if (!score) {
            reasons.push_back(column.key + ": " + removeAbsolutePaths(score.error()));
        }
    }
    cells.push_back(escapeCsv(boost::join(reasons, " | ")));
    return cells;
}

std::string formatResultRows(const ExperimentPlan& plan, const CellIndex& cell, const CellResult& result) {
    const Condition& condition = plan.conditions[cell.condition];
    const Settings& settings = result.tuned.settings;
    const std::vector<ScoreColumn> columns = plan.columns();
    const std::vector<std::string> fixedCells = formatParameterCells(fixedParameterColumns, condition, settings);
    const std::vector<std::string> extraCells =
        formatParameterCells(listExtraParameterColumns(plan), condition, settings);
    const std::map<int, Index>& lags = result.systemLog.lagSamples;
    std::string text;
    for (int utterance = 0; utterance < std::ssize(plan.corpus.speech.test); ++utterance) {
        std::vector row{escapeCsv(plan.corpus.noises[cell.noise].name), formatSnrCell(plan, cell.snr),
                        escapeCsv(condition.key), escapeCsv(plan.corpus.speech.test[utterance].name),
                        std::to_string(settings.seed)};
        row.append_range(fixedCells);
        row.append_range(formatScoreCells(columns, result, utterance));
        row.append_range(extraCells);
        if (!plan.options.systems.empty()) {
            row.push_back(lags.contains(utterance) ? std::to_string(lags.at(utterance)) : "");
        }
        text += formatCsvRow(row);
    }
    return text;
}

void writeResults(AtomicFile& output, const ExperimentResults& results, const TaskContext& taskContext) {
    std::vector<std::string> header{"noise", "snr_db", "method", "utterance", "seed"};
    for (const std::string_view key : fixedParameterColumns) {
        header.emplace_back(key);
    }
    header.append_range(results.plan.columns() | std::views::transform(&ScoreColumn::key));
    header.emplace_back("undefined");
    for (const std::string_view key : listExtraParameterColumns(results.plan)) {
        header.emplace_back(key);
    }
    if (!results.plan.options.systems.empty()) {
        header.emplace_back("lag_samples");
    }
    output.write(formatCsvRow(header));
    for (const auto& [cell, result] : results.cells) {
        taskContext.throwIfCancelled();
        output.write(formatResultRows(results.plan, cell, result));
    }
}

std::string formatSummaryCsv(const ExperimentPlan& plan, const Summary& summary) {
    const std::vector<ScoreColumn> columns = plan.columns();
    std::string text = "noise,snr_db,method,score,baseline,n,mean,low,high,gain_n,gain,gain_low,gain_high\n";
    for (const auto& [slice, sliceSummary] : summary) {
        std::vector row{escapeCsv(slice.noise == allNoises ? "(mean)" : getNoiseLabel(plan, slice.noise)),
                        formatSnrCell(plan, slice.snr), escapeCsv(plan.conditions[slice.condition].key),
                        columns[slice.column].key, escapeCsv(plan.conditions[plan.baseline].key)};
        for (const auto& [interval, count] : {sliceSummary.score, sliceSummary.improvement}) {
            row.insert(row.end(), {std::to_string(count), formatCsvNumber(interval.value),
                                   formatCsvNumber(interval.low), formatCsvNumber(interval.high)});
        }
        text += formatCsvRow(row);
    }
    return text;
}

std::vector<Table> listAllTables(const ExperimentTables& tables) {
    std::vector<Table> all;
    for (const auto* group : {&tables.overview, &tables.systems, &tables.scores, &tables.improvements, &tables.tuning,
                              &tables.others, &tables.undefined}) {
        all.append_range(*group);
    }
    return all;
}

} // namespace

std::vector<std::string> writeOutputs(const fs::path& directory, const ExperimentResults& results, IfExists ifEdited,
                                      const TaskContext& taskContext) {
    requireComplete(directory, results);
    taskContext.reportProgress("Writing the tables", 0);
    OutputWriter writer(directory, ifEdited);
    writer.write("results.csv", [&](AtomicFile& output) { writeResults(output, results, taskContext); });
    const Summary summary = summarizeExperiment(results, std::nullopt, taskContext);
    const ExperimentTables tables = makeExperimentTables(results, summary, taskContext);
    writer.write("summary.csv", formatSummaryCsv(results.plan, summary));
    const std::vector<Table> allTables = listAllTables(tables);
    const std::vector<std::string> markdownTables(std::from_range, allTables | std::views::transform(toMarkdown));
    writer.write("tables.md", boost::join(markdownTables, "\n"));
    writer.write("tables.tex", makeLatexDocument(allTables));
    taskContext.reportProgress("Writing the report", 0.5);
    writer.write(std::string(reportName), renderExperimentReport({directory, results, summary, tables}, taskContext));
    return writer.editedNames();
}

} // namespace sunder
