#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sunder {

/// Receives the cells of a row and its 1-based row number.
using CsvRowCallback = std::function<void(std::span<const std::string> cells, int row)>;

/// Calls `callback` for each non-blank row. Cells are trimmed, and the apostrophe that escapeCsv() adds is removed.
/// Returns 0, or the row number of an unterminated quote. Throws Error for a row of more than 1000 cells.
int forEachCsvRow(std::string_view text, char separator, const CsvRowCallback& callback);

/// Parses a finite number. A comma is a decimal separator, so there is no digit grouping.
std::optional<double> parseCsvNumber(std::string cell);

} // namespace sunder
