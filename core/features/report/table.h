#pragma once

#include <span>
#include <string>
#include <vector>

namespace sunder {

/// A table of plain text. Each output format applies its own escaping.
struct Table {
    std::string caption;
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
    /// The number of leading columns that contain labels. The others contain numbers and are right-aligned.
    std::size_t labelColumnCount = 1;
    /// The (row, column) of each bold cell, such as the best value of a row.
    std::vector<std::pair<std::size_t, std::size_t>> boldCells;
    /// Sentences that are printed below the table.
    std::vector<std::string> notes;
};

bool isBoldCell(const Table& table, std::size_t row, std::size_t column);

/// Returns the rows, padded to the header's length. Leading empty label cells, except the last label, stand for the
/// label above them, and are replaced by it.
std::vector<std::vector<std::string>> fillRepeatedLabels(const Table& table);

std::string toHtml(const Table& table);
std::string toMarkdown(const Table& table);

/// The header and the rows. Numbers stay numeric, and text that a spreadsheet would evaluate is escaped.
std::string toCsv(const Table& table);

/// A comment with the required preamble lines, then one or more `table` environments. Headers wrap, and a table that
/// exceeds the text width or height is transposed or split.
std::string toLatex(const Table& table);

/// The complete contents of a .tex file, which pdflatex compiles by itself and which a paper can also `\input`.
std::string makeLatexDocument(std::span<const Table> tables);

/// Formats `value` with a decimal point in every locale, or as a dash if it is NaN. Zero has no sign.
std::string formatFixed(double value, int decimals);

/// Like formatFixed(), with a plus sign before a positive value.
std::string formatSigned(double value, int decimals);

} // namespace sunder
