#include "core/features/report/table.h"

#include "core/io/escaping.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <ranges>
#include <span>

namespace sunder {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

/// Makes a single pass, so that replacement text is never replaced again.
std::string applyReplacements(std::string_view text, std::span<const Replacement> replacements) {
    std::string result;
    while (!text.empty()) {
        const auto match = std::ranges::find_if(replacements, [&](const auto& r) { return text.starts_with(r.first); });
        const bool found = match != replacements.end();
        result += found ? match->second : text.substr(0, 1);
        text.remove_prefix(found ? match->first.size() : 1);
    }
    return result;
}

std::string escapeMarkdown(std::string_view text) {
    static constexpr Replacement replacements[] = {
        {"\\", "\\\\"}, {"|", "\\|"},   {"*", "\\*"}, {"_", "\\_"}, {"`", "\\`"}, {"](", "\\]("}, {"<", "&lt;"},
        {">", "&gt;"},  {"&", "&amp;"}, {"~", "\\~"}, {"$", "\\$"}, {"\n", " "},  {"\r", " "}};
    return applyReplacements(text, replacements);
}

std::string formatMarkdownRow(std::span<const std::string> cells, const auto& isBoldColumn) {
    std::string result = "|";
    for (const auto& [column, cell] : cells | std::views::enumerate) {
        const std::string_view emphasis = isBoldColumn(column) && !cell.empty() ? "**" : "";
        result += std::format(" {0}{1}{0} |", emphasis, escapeMarkdown(cell));
    }
    return result + '\n';
}

/// escapeCsv() would turn a signed number into text.
std::string formatTableCsvCell(const std::string& cell) {
    const std::string_view digits = std::string_view(cell).substr(cell.starts_with('+') || cell.starts_with('-'));
    double value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    const bool isNumber = error == std::errc() && end == digits.end() && std::isfinite(value) && digits[0] != '-';
    return isNumber ? cell : escapeCsv(cell);
}

std::string formatTableCsvRow(const std::vector<std::string>& cells) {
    return formatCsvRow(cells | std::views::transform(formatTableCsvCell) | std::ranges::to<std::vector>());
}

} // namespace

bool isBoldCell(const Table& table, std::size_t row, std::size_t column) {
    return std::ranges::contains(table.boldCells, std::pair{row, column});
}

std::vector<std::vector<std::string>> fillRepeatedLabels(const Table& table) {
    std::vector<std::vector<std::string>> rows = table.rows;
    const std::size_t labelCount = std::min(table.labelColumnCount, table.header.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].resize(std::max(rows[row].size(), table.header.size()));
        for (std::size_t column = 0; row > 0 && column + 1 < labelCount && rows[row][column].empty(); ++column) {
            rows[row][column] = rows[row - 1][column];
        }
    }
    return rows;
}

std::string toHtml(const Table& table) {
    const auto getAlignmentAttribute = [&](std::size_t column) {
        return column < table.labelColumnCount ? ">" : " class=\"number\">";
    };
    std::string html = "<div class=\"table\"><table>";
    if (!table.caption.empty()) {
        html += "<caption>" + escapeHtml(table.caption) + "</caption>";
    }
    html += "\n<thead><tr>";
    for (const auto& [column, name] : table.header | std::views::enumerate) {
        html.append("<th scope=\"col\"").append(getAlignmentAttribute(column)).append(escapeHtml(name)).append("</th>");
    }
    html += "</tr></thead>\n<tbody>\n";
    for (const auto& [row, cells] : table.rows | std::views::enumerate) {
        html += "<tr>";
        for (const auto& [column, cell] : cells | std::views::enumerate) {
            const std::string text =
                isBoldCell(table, row, column) ? "<b>" + escapeHtml(cell) + "</b>" : escapeHtml(cell);
            html.append("<td").append(getAlignmentAttribute(column)).append(text).append("</td>");
        }
        html += "</tr>\n";
    }
    html += "</tbody></table></div>\n";
    for (const std::string& note : table.notes) {
        html += "<p class=\"note\">" + escapeHtml(note) + "</p>\n";
    }
    return html;
}

std::string toMarkdown(const Table& table) {
    std::string text = table.caption.empty() ? "" : "**" + escapeMarkdown(table.caption) + "**\n\n";
    text += formatMarkdownRow(table.header, [](std::size_t) { return false; }) + '|';
    for (std::size_t column = 0; column < table.header.size(); ++column) {
        text += column < table.labelColumnCount ? " --- |" : " ---: |";
    }
    text += '\n';
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        text += formatMarkdownRow(table.rows[row], [&](std::size_t column) { return isBoldCell(table, row, column); });
    }
    for (const std::string& note : table.notes) {
        text += '\n' + escapeMarkdown(note) + '\n';
    }
    return text;
}

std::string toCsv(const Table& table) {
    std::string text = formatTableCsvRow(table.header);
    for (const std::vector<std::string>& row : fillRepeatedLabels(table)) {
        text += formatTableCsvRow(row);
    }
    return text;
}

std::string formatFixed(double value, int decimals) {
    if (std::isnan(value)) {
        return "–";
    }
    const std::string text = std::format("{:.{}f}", value, decimals);
    return text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos ? text.substr(1) : text;
}

std::string formatSigned(double value, int decimals) {
    const std::string text = formatFixed(value, decimals);
    return value > 0 && text.find_first_not_of("0.") != std::string::npos ? '+' + text : text;
}

} // namespace sunder
