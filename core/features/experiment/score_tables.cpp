#include "core/features/experiment/score_tables.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

constexpr std::string_view pairedIntervalNote =
    "In brackets is the 95% paired bootstrap interval over test utterances.";
constexpr std::size_t maxConditionColumnCount = 6;

bool lacksPesqProgram(const ExperimentPlan& plan, const ScoreColumn& column) {
    return column.isPesq && plan.options.pesq.command.empty();
}

/// The indices of the scores in `group`, or of all scores if it is nullopt.
std::vector<int> listGroupColumns(const ExperimentPlan& plan, std::optional<ScoreGroup> group) {
    std::vector<int> indices;
    for (const auto& [index, column] : plan.columns() | std::views::enumerate) {
        if (!group || (column.isPesq || column.key == "sdr") == (group == ScoreGroup::Paper)) {
            indices.push_back(static_cast<int>(index));
        }
    }
    return indices;
}

std::string formatCountNote(const ExperimentPlan& plan) {
    return std::format("Where n is given, only that many of the {} utterances have the score. Values with different n "
                       "are not comparable.",
                       plan.corpus.speech.test.size());
}

struct ScoreTableContents {
    std::string caption; ///< the SNR is appended
    int snr = 0;
    std::optional<ScoreGroup> group; ///< nullopt for the overview, whose means have intervals
    SummaryQuantity quantity = SummaryQuantity::Mean;
};

/// Builds one table, in one of three layouts.
class ScoreTableBuilder {
public:
    ScoreTableBuilder(const ExperimentPlan& plan, const Summary& summary, const ScoreTableContents& contents)
        : plan_(plan), summary_(summary), contents_(contents), scores_(plan.columns()),
          columns_(listGroupColumns(plan, contents.group)), conditions_(listShownConditions(plan, contents.quantity)),
          noises_(listNoiseRows(plan)), table_{.caption = contents.caption + plan.formatSnrSuffix(contents.snr)} {
        lacksPesq_ = std::erase_if(columns_, [&](int column) { return lacksPesqProgram(plan, scores_[column]); }) > 0;
    }

    /// A row for each score and noise.
    Table buildWithConditionColumns() {
        startTable({"Score", "Noise"});
        for (const int condition : conditions_) {
            table_.header.push_back(plan_.conditions[condition].label);
        }
        for (const auto [column, noise] : std::views::cartesian_product(columns_, noises_)) {
            table_.rows.push_back({noise == noises_.front() ? scores_[column].label : "", getNoiseLabel(plan_, noise)});
            for (const int condition : conditions_) {
                addCell({contents_.snr, noise, condition, column});
            }
        }
        if (lacksPesq_) {
            table_.rows.push_back({scores_.back().label, ""});
            table_.rows.back().resize(table_.header.size(), "–");
        }
        return finishTable();
    }

    /// A row for each score and condition.
    Table buildWithNoiseColumns() {
        startTable({"Score", "Method"});
        for (const int noise : noises_) {
            table_.header.push_back(getNoiseLabel(plan_, noise));
        }
        for (const auto [column, condition] : std::views::cartesian_product(columns_, conditions_)) {
            table_.rows.push_back(
                {condition == conditions_.front() ? scores_[column].label : "", plan_.conditions[condition].label});
            for (const int noise : noises_) {
                addCell({contents_.snr, noise, condition, column});
            }
        }
        return finishTable();
    }

    /// A row for each condition, with the mean over all noises.
    Table buildWithScoreColumns() {
        startTable({"Method"});
        for (const int column : columns_) {
            table_.header.push_back(scores_[column].label);
        }
        for (const int condition : conditions_) {
            table_.rows.push_back({plan_.conditions[condition].label});
            for (const int column : columns_) {
                addCell({contents_.snr, noises_.back(), condition, column});
            }
        }
        return finishTable();
    }

private:
    void startTable(std::vector<std::string> labelHeaders) {
        table_.header = std::move(labelHeaders);
        table_.labelColumnCount = table_.header.size();
    }

    /// Appends the value of `slice` to the last row.
    void addCell(const Slice& slice) {
        const bool isMean = contents_.quantity == SummaryQuantity::Mean;
        const Average& average = isMean ? summary_.at(slice).score : summary_.at(slice).improvement;
        const std::size_t utteranceCount = plan_.corpus.speech.test.size();
        const auto formatMean = contents_.group ? formatMeanScore : formatMeanWithInterval;
        const bool isWorse = isMean && isWorseThanUnprocessed(plan_, summary_, slice);
        std::vector<std::string>& row = table_.rows.back();
        if (isMean && isBestMean(plan_, summary_, slice)) {
            table_.boldCells.emplace_back(table_.rows.size() - 1, row.size());
        }
        row.push_back(
            (isMean ? formatMean : formatImprovement)(average, scores_[slice.column].decimals, utteranceCount) +
            (isWorse ? " !" : ""));
        hasWorseCell_ = hasWorseCell_ || isWorse;
        hasPartialCell_ = hasPartialCell_ || std::cmp_not_equal(average.count, utteranceCount);
    }

    Table finishTable() {
        const auto addNoteIf = [&](bool applies, std::string_view note) {
            if (applies) {
                table_.notes.emplace_back(note);
            }
        };
        addNoteIf(contents_.quantity == SummaryQuantity::Improvement, pairedIntervalNote);
        addNoteIf(!contents_.group, "In brackets is the 95% bootstrap interval over test utterances.");
        addNoteIf(lacksPesq_, "PESQ is empty because " + std::string(noPesqReason) + '.');
        addNoteIf(hasWorseCell_, "A ! marks a score that is worse than that of Noisy, the unprocessed mixture.");
        addNoteIf(hasPartialCell_, formatCountNote(plan_));
        addNoteIf(
            std::ranges::any_of(conditions_, [&](int condition) { return plan_.conditions[condition].isOracle(); }),
            "An oracle reads the clean reference, so it is never marked as the best.");
        return std::move(table_);
    }

    const ExperimentPlan& plan_;
    const Summary& summary_;
    ScoreTableContents contents_;
    std::vector<ScoreColumn> scores_;
    std::vector<int> columns_;
    std::vector<int> conditions_;
    std::vector<int> noises_;
    Table table_;
    bool lacksPesq_ = false;
    bool hasWorseCell_ = false;
    bool hasPartialCell_ = false;
};

/// Each pair is a condition and its reference.
std::vector<std::pair<int, int>> listComparedPairs(const ExperimentPlan& plan, const Summary& summary) {
    const std::vector<int> conditions = listShownConditions(plan, SummaryQuantity::Mean);
    std::vector<std::pair<int, int>> pairs;
    if (conditions.size() <= maxConditionColumnCount) {
        for (const int condition : conditions) {
            for (int reference = 0; reference < condition; ++reference) {
                pairs.emplace_back(condition, reference);
            }
        }
        return pairs;
    }
    const auto best = std::ranges::find_if(conditions, [&](int condition) {
        return isBestMean(plan, summary, {.noise = listNoiseRows(plan).back(), .condition = condition});
    });
    std::vector<int> references;
    for (const int reference : {0, plan.baseline, best == conditions.end() ? 0 : *best}) {
        if (std::ranges::contains(references, reference)) {
            continue;
        }
        references.push_back(reference);
        for (const int condition : conditions) {
            if (!std::ranges::contains(references, condition)) {
                pairs.emplace_back(condition, reference);
            }
        }
    }
    return pairs;
}

} // namespace

std::vector<Table> makeOverviewTables(const ExperimentPlan& plan, const Summary& summary) {
    const std::size_t noiseCount = plan.corpus.noises.size();
    const std::string caption = std::format("Mean scores of {} test {}{}", plan.corpus.speech.test.size(),
                                            plan.isPaired() ? "pairs" : "utterances",
                                            noiseCount > 1 ? std::format(" in {} noises", noiseCount) : "");
    const std::string noiseSuffix = noiseCount == 1 && !plan.isPaired() ? " in " + getNoiseLabel(plan, 0) : "";
    std::vector<Table> tables;
    tables.reserve(plan.options.snrsDb.size());
    for (int snr = 0; snr < std::ssize(plan.options.snrsDb); ++snr) {
        tables.push_back(ScoreTableBuilder(plan, summary, {caption + noiseSuffix, snr}).buildWithScoreColumns());
    }
    return tables;
}

std::vector<Table> makeScoreGroupTables(const ExperimentPlan& plan, const Summary& summary, ScoreGroup group,
                                        SummaryQuantity quantity) {
    const bool hasConditionRows = plan.isPaired() || plan.conditions.size() > maxConditionColumnCount;
    const bool hasScoreColumns = hasConditionRows && plan.corpus.noises.size() == 1;
    const bool isMean = quantity == SummaryQuantity::Mean;
    if (listShownConditions(plan, quantity).empty() || (isMean && hasScoreColumns)) {
        return {};
    }
    const bool isPaperGroup = group == ScoreGroup::Paper;
    const std::string meanCaption = isPaperGroup ? "Mean SDR and PESQ" : "Other mean scores";
    const std::string gainCaption =
        (isPaperGroup ? "Gains over " : "Other gains over ") + plan.conditions[plan.baseline].label;
    std::vector<Table> tables;
    for (int snr = 0; snr < std::ssize(plan.options.snrsDb); ++snr) {
        ScoreTableBuilder builder(plan, summary, {isMean ? meanCaption : gainCaption, snr, group, quantity});
        if (hasScoreColumns) {
            tables.push_back(builder.buildWithScoreColumns());
        } else {
            tables.push_back(hasConditionRows ? builder.buildWithNoiseColumns() : builder.buildWithConditionColumns());
        }
    }
    return tables;
}

Table makePairwiseTable(const ExperimentResults& results, const Summary& summary, const TaskContext& taskContext) {
    const ExperimentPlan& plan = results.plan;
    const std::vector<ScoreColumn> columns = plan.columns();
    Table table{.caption = plan.isPaired() ? "Mean gains" : "Mean gains over all noises",
                .header = {"Method", "Over"},
                .labelColumnCount = 2,
                .notes = {std::string(pairedIntervalNote)}};
    std::vector<Slice> slices;
    for (int snr = 0; snr < std::ssize(plan.options.snrsDb); ++snr) {
        for (const int column : listGroupColumns(plan, ScoreGroup::Paper)) {
            if (!lacksPesqProgram(plan, columns[column])) {
                table.header.push_back(columns[column].label +
                                       (plan.isPaired() ? "" : " at " + formatSnr(plan.options.snrsDb[snr])));
                slices.push_back({.snr = snr, .column = column});
            }
        }
    }
    const std::vector<std::pair<int, int>> pairs = listComparedPairs(plan, summary);
    table.rows.resize(pairs.size());
    parallelFor(std::ssize(pairs), [&](Index row) {
        const auto [condition, reference] = pairs[row];
        table.rows[row] = {plan.conditions[condition].label, plan.conditions[reference].label};
        for (const Slice& slice : slices) {
            taskContext.throwIfCancelled();
            table.rows[row].push_back(
                formatImprovement(computeImprovement(results, slice.withCondition(condition), reference),
                                  columns[slice.column].decimals, plan.corpus.speech.test.size()));
        }
    });
    if (std::ranges::any_of(table.rows | std::views::join,
                            [](const std::string& cell) { return cell.contains("(n = "); })) {
        table.notes.push_back(formatCountNote(plan));
    }
    return table;
}

} // namespace sunder
