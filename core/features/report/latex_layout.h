#pragma once

#include "core/features/report/table.h"

#include <string>
#include <vector>

namespace sunder {

/// The text width of the article class in TeX points. It is narrower than that of the usual conference templates.
inline constexpr double latexTextWidthPoints = 345;
inline constexpr int latexColumnPaddingPoints = 4;

struct LatexCell {
    std::vector<std::string> lines; ///< plain text
    bool isBold = false;
};

using LatexRow = std::vector<LatexCell>;

/// The contents of one `tabular` environment.
struct LatexTabular {
    std::string alignments; ///< 'l' or 'r' for each column
    std::vector<LatexRow> headerRows;
    std::vector<LatexRow> bodyRows;
    double widthPoints = 0;
    double heightLines = 0; ///< includes the rules and the spacing
};

/// Wraps, transposes and splits `table` into as few tabulars as possible that fit latexTextWidthPoints and
/// `maxHeightLines`. Each one repeats the header and the columns that identify a row.
std::vector<LatexTabular> layOutLatexTable(const Table& table, double maxHeightLines);

std::size_t countLatexLines(const LatexRow& row);

} // namespace sunder
