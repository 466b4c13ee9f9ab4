#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sunder {

/// Escapes `text` as a CSV cell. It is quoted where necessary, and prefixed with an apostrophe if a spreadsheet would
/// evaluate it as a formula.
std::string escapeCsv(std::string_view text);

/// Formats `value` with nine significant digits and a decimal point, independently of the locale. Empty for NaN.
std::string formatCsvNumber(double value);

/// Joins `cells`, which escapeCsv or formatCsvNumber produced, into one newline-terminated row.
std::string formatCsvRow(std::span<const std::string> cells);

/// Escapes `text` for the content of an HTML element or a quoted attribute.
std::string escapeHtml(std::string_view text);

/// Quotes `text` as a single argument of a POSIX shell command.
std::string quoteShellArgument(std::string_view text);

} // namespace sunder
