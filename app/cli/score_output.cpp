#include "app/cli/score_output.h"

#include "core/features/report/table.h"
#include "core/io/escaping.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder::cli {
namespace {

using Json = nlohmann::ordered_json;

Json serializeSignalScores(const SignalScores& scores, const PesqProgram& pesq) {
    Json json;
    for (const NamedScore& entry : listNamedScores(scores, pesq)) {
        json[entry.key] = entry.score ? Json(*entry.score) : nullptr;
        if (!entry.score) {
            json[entry.key + "_reason"] = entry.score.error();
        }
    }
    json["lag_samples"] = scores.lagSamples;
    return json;
}

std::string formatNamedScore(const NamedScore& entry) {
    return entry.score
               ? std::format("{:>7}{}{}", formatFixed(*entry.score, 3), entry.unit.empty() ? "" : " ", entry.unit)
               : "undefined";
}

Json serializeMetricMeans(std::span<const MetricMeans> means, CountedMean MetricMeans::* member) {
    Json json;
    for (const MetricMeans& metric : means) {
        const auto& [count, interval] = metric.*member;
        json["mean"][metric.key] = count > 0 ? Json(interval.value) : Json();
        json["count"][metric.key] = count;
        json["interval"][metric.key] = count > 1 ? Json::array({interval.low, interval.high}) : Json();
    }
    return json;
}

Json serializePathList(std::span<const std::filesystem::path> paths) {
    Json list = Json::array();
    for (const std::filesystem::path& path : paths) {
        list.push_back(path.string());
    }
    return list;
}

std::string formatMetricHeading(const MetricMeans& metric) {
    return std::format("{}{}{}", metric.label, metric.unit.empty() ? "" : ", ", metric.unit);
}

/// Left-aligns the first `labelColumnCount` columns and right-aligns the others. Rows may lack trailing cells.
std::string alignScoreColumns(std::span<const std::vector<std::string>> rows, std::size_t labelColumnCount) {
    const auto countCharacters = [](const std::string& cell) {
        return static_cast<std::size_t>(
            std::ranges::count_if(cell, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
    };
    std::vector<std::size_t> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows) {
        for (auto [width, cell] : std::views::zip(widths, row)) {
            width = std::max(width, countCharacters(cell));
        }
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - countCharacters(row[column]), ' ');
            text +=
                (column == 0 ? "" : "  ") + (column < labelColumnCount ? row[column] + padding : padding + row[column]);
        }
        text += '\n';
    }
    return text;
}

/// A score that no item has gets no column.
std::string formatItemTable(const DirectoryScores& result, const PesqProgram& pesq) {
    std::vector<std::vector<std::string>> rows(1, {"Item"});
    for (const MetricMeans& metric : result.means) {
        if (metric.estimate.count > 0) {
            rows.front().push_back(formatMetricHeading(metric));
        }
    }
    rows.front().emplace_back("Lag, samples");
    for (const ScoredFileItem& item : result.items) {
        std::vector<std::string>& row = rows.emplace_back(1, item.name);
        if (!item.scores) {
            row.emplace_back("failed");
            continue;
        }
        for (const auto& [metric, entry] :
             std::views::zip(result.means, listNamedScores(item.scores->estimate, pesq))) {
            if (metric.estimate.count > 0) {
                row.push_back(entry.score ? formatFixed(*entry.score, 3) : "undefined");
            }
        }
        row.push_back(std::to_string(item.scores->estimate.lagSamples));
    }
    return alignScoreColumns(rows, 1);
}

std::string formatMeanTable(std::span<const MetricMeans> means) {
    std::vector<std::vector<std::string>> rows;
    rows.push_back({"Score", "Signal", "Mean", "95% interval", "Count"});
    for (const MetricMeans& metric : means) {
        const auto addRow = [&](const char* signal, const CountedMean& mean, auto formatValue) {
            if (mean.count > 0) {
                rows.push_back({formatMetricHeading(metric), signal, formatValue(mean.interval.value, 3),
                                mean.count > 1
                                    ? formatValue(mean.interval.low, 3) + " to " + formatValue(mean.interval.high, 3)
                                    : "undefined",
                                std::to_string(mean.count)});
            }
        };
        addRow("estimate", metric.estimate, formatFixed);
        addRow("unprocessed", metric.unprocessed, formatFixed);
        addRow("improvement", metric.improvement, formatSigned);
    }
    return alignScoreColumns(rows, 2);
}

/// One line for each score that some item lacks, with the first such item's reason.
std::string formatUndefinedScoreNotes(const DirectoryScores& result, const PesqProgram& pesq) {
    std::vector<std::string> reasons(result.means.size());
    std::size_t scoredCount = 0;
    for (const ScoredFileItem& item : result.items) {
        if (!item.scores) {
            continue;
        }
        ++scoredCount;
        for (auto [reason, entry] : std::views::zip(reasons, listNamedScores(item.scores->estimate, pesq))) {
            if (reason.empty() && !entry.score) {
                reason = item.name + ": " + entry.score.error();
            }
        }
    }
    std::string text;
    for (const auto& [metric, reason] : std::views::zip(result.means, reasons)) {
        if (!reason.empty()) {
            text += std::format("{} is undefined for {} of {} items, such as {}\n", metric.label,
                                scoredCount - metric.estimate.count, scoredCount, reason);
        }
    }
    return text;
}

} // namespace

Json serializeFileScores(const FileScores& result, const PesqProgram& pesq) {
    Json json = serializeSignalScores(result.estimate, pesq);
    if (result.unprocessed) {
        json["unprocessed"] = serializeSignalScores(*result.unprocessed, pesq);
        json["worse_than_unprocessed"] = result.worseKeys;
    }
    return json;
}

std::string formatFileScores(const FileScores& result, const PesqProgram& pesq) {
    std::string text;
    const auto addRow = [&](std::string_view label, const std::string& first, const std::string& second,
                            const std::string& remark) {
        std::string row = result.unprocessed
                              ? std::format("{:<17}{:<13}{:<14}{}", label, first, second, remark)
                              : std::format("{:<17}{}{}{}", label, first, remark.empty() ? "" : ": ", remark);
        row.erase(row.find_last_not_of(' ') + 1);
        text += (text.empty() ? "" : "\n") + row;
    };
    const SignalScores& baseline = result.unprocessed ? *result.unprocessed : result.estimate;
    if (result.unprocessed) {
        addRow("", "estimate", "unprocessed", "");
    }
    for (const auto& [estimate, unprocessed] :
         std::views::zip(listNamedScores(result.estimate, pesq), listNamedScores(baseline, pesq))) {
        const bool isWorse = std::ranges::contains(result.worseKeys, estimate.key);
        addRow(estimate.label, formatNamedScore(estimate), formatNamedScore(unprocessed),
               estimate.score.error_or(isWorse ? "worse than unprocessed" : ""));
    }
    if (result.estimate.lagSamples != 0 || baseline.lagSamples != 0) {
        addRow("Lag, samples", std::format("{:>7}", result.estimate.lagSamples),
               std::format("{:>7}", baseline.lagSamples),
               std::format("compensated for, at {} Hz; positive is late", result.rateHz));
    }
    return text;
}

Json serializeDirectoryScores(const DirectoryScores& result, const PesqProgram& pesq) {
    Json items = Json::array();
    std::size_t failedCount = 0;
    for (const ScoredFileItem& item : result.items) {
        Json& entry = items.emplace_back(Json{{"name", item.name},
                                              {"estimate", item.estimate.string()},
                                              {"reference", item.reference.string()},
                                              {"status", item.scores ? "scored" : "failed"}});
        if (item.scores) {
            entry.update(serializeFileScores(*item.scores, pesq));
            entry["warnings"] = item.scores->warnings;
        } else {
            entry["error"] = item.scores.error();
            ++failedCount;
        }
    }
    Json json{{"scored", result.items.size() - failedCount}, {"failed", failedCount}, {"items", items}};
    json.update(serializeMetricMeans(result.means, &MetricMeans::estimate));
    if (result.hasUnprocessed) {
        json["unprocessed"] = serializeMetricMeans(result.means, &MetricMeans::unprocessed);
        json["improvement"] = serializeMetricMeans(result.means, &MetricMeans::improvement);
    }
    json["unmatched_estimates"] = serializePathList(result.unmatchedEstimates);
    json["unmatched_references"] = serializePathList(result.unmatchedReferences);
    return json;
}

std::string formatDirectoryScores(const DirectoryScores& result, const PesqProgram& pesq) {
    const std::string notes = formatUndefinedScoreNotes(result, pesq);
    return formatItemTable(result, pesq) + (notes.empty() ? "" : "\n" + notes) + '\n' + formatMeanTable(result.means);
}

std::string formatItemScoresCsv(const DirectoryScores& result, const PesqProgram& pesq) {
    std::vector<std::string> header{"name"};
    const auto addColumns = [&](const std::string& prefix) {
        for (const MetricMeans& metric : result.means) {
            header.push_back(prefix + metric.key);
        }
        header.push_back(prefix + "lag_samples");
    };
    addColumns("");
    if (result.hasUnprocessed) {
        addColumns("unprocessed_");
    }
    header.emplace_back("error");
    std::string text = formatCsvRow(header);
    for (const ScoredFileItem& item : result.items) {
        std::vector<std::string> cells{escapeCsv(item.name)};
        const auto addCells = [&](const SignalScores& scores) {
            for (const NamedScore& entry : listNamedScores(scores, pesq)) {
                cells.push_back(entry.score ? formatCsvNumber(*entry.score) : "");
            }
            cells.push_back(std::to_string(scores.lagSamples));
        };
        if (item.scores) {
            addCells(item.scores->estimate);
            if (item.scores->unprocessed) {
                addCells(*item.scores->unprocessed);
            }
        }
        cells.resize(header.size());
        cells.back() = escapeCsv(item.scores.error_or(""));
        text += formatCsvRow(cells);
    }
    return text;
}

} // namespace sunder::cli
