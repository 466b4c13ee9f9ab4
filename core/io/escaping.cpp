#include "core/io/escaping.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace sunder {

std::string escapeCsv(std::string_view text) {
    std::string cell(text);
    const auto firstNonSpace = text.find_first_not_of(' ');
    if (firstNonSpace != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[firstNonSpace])) {
        cell.insert(0, 1, '\'');
    }
    if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return cell;
    }
    return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::string formatCsvNumber(double value) {
    return std::isnan(value) ? std::string() : std::format("{:.9g}", value);
}

std::string formatCsvRow(std::span<const std::string> cells) {
    return std::ranges::to<std::string>(cells | std::views::join_with(',')) + '\n';
}

std::string escapeHtml(std::string_view text) {
    std::string escaped(text);
    for (const auto& [from, to] :
         {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
        boost::replace_all(escaped, from, to);
    }
    return escaped;
}

std::string quoteShellArgument(std::string_view text) {
    const auto isShellSafe = [](char c) {
        return std::isalnum(c, std::locale::classic()) || std::string_view("_-+.,/:@%").contains(c);
    };
    if (!text.empty() && std::ranges::all_of(text, isShellSafe)) {
        return std::string(text);
    }
    return '\'' + boost::replace_all_copy(std::string(text), "'", "'\\''") + '\'';
}

} // namespace sunder
