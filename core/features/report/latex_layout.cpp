#include "core/features/report/latex_layout.h"

#include "core/features/report/latex_text.h"

#include <algorithm>
#include <array>
#include <limits>
#include <ranges>
#include <set>

namespace sunder {
namespace {

constexpr std::size_t maxKeyColumnCount = 3;
constexpr double minLatexHeaderPoints = 36;
constexpr double latexBoldWidthFactor = 1.16;
constexpr double latexRuleLines = 2.5;
constexpr double latexRowGapLines = 0.2;
/// A table with more rows is not transposed.
constexpr std::size_t maxTransposedColumnCount = 60;

struct GridCell {
    std::string text;
    std::string repeatedText; ///< replaces `text` in the first row or column of a tabular
    bool isBold = false;
};

/// A rectangular table, including its header rows.
struct CellGrid {
    std::vector<std::vector<GridCell>> rows;
    std::string alignments;
    std::size_t headerRowCount = 1;
    std::size_t keyColumnCount = 0; ///< the leading columns that each tabular repeats
};

using IndexList = std::vector<std::size_t>;

struct LatexWrapping {
    double linePoints = 0;
    double maxWordPoints = 110; ///< a longer word is split, unless it fits `linePoints`
    bool narrowsHeaders = true; ///< wraps a header at the width of its column's body
};

/// Returns the number of label columns or, if there are too many to repeat, the fewest that identify each row.
std::size_t countKeyColumns(const std::vector<std::vector<std::string>>& rows, std::size_t labelCount,
                            std::size_t columnCount) {
    if (labelCount < columnCount && labelCount <= maxKeyColumnCount) {
        return labelCount;
    }
    std::size_t count = 1;
    for (; count < maxKeyColumnCount && count + 1 < columnCount; ++count) {
        std::set<std::vector<std::string>> keys;
        for (const std::vector<std::string>& row : rows) {
            keys.emplace(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(count));
        }
        if (keys.size() == rows.size()) {
            break;
        }
    }
    return std::min(count, columnCount - 1);
}

CellGrid makeCellGrid(const Table& table) {
    const std::size_t columnCount = table.header.size();
    const std::size_t labelCount = std::min(table.labelColumnCount, columnCount);
    const auto filledRows = fillRepeatedLabels(table);
    CellGrid grid{.rows = {{}},
                  .alignments = std::string(labelCount, 'l') + std::string(columnCount - labelCount, 'r'),
                  .keyColumnCount = countKeyColumns(filledRows, labelCount, columnCount)};
    for (const std::string& name : table.header) {
        grid.rows[0].push_back({name, name});
    }
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        grid.rows.emplace_back();
        for (std::size_t column = 0; column < columnCount; ++column) {
            grid.rows.back().push_back({column < table.rows[row].size() ? table.rows[row][column] : "",
                                        filledRows[row][column], isBoldCell(table, row, column)});
        }
    }
    return grid;
}

CellGrid transposeCellGrid(const CellGrid& grid) {
    CellGrid transposed{.alignments = 'l' + std::string(grid.rows.size() - 1, grid.alignments.back()),
                        .headerRowCount = grid.keyColumnCount,
                        .keyColumnCount = 1};
    transposed.rows.resize(grid.alignments.size());
    for (const std::vector<GridCell>& row : grid.rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            transposed.rows[column].push_back(row[column]);
        }
    }
    return transposed;
}

/// The layout of a grid whose body cells wrap at one width.
class WrappedGrid {
public:
    WrappedGrid(const CellGrid& grid, LatexWrapping wrapping) : grid_(grid), wrapping_(wrapping) {
        for (std::size_t column = 0; column < grid.alignments.size(); ++column) {
            const double bodyWidth = measureCells(column, grid.headerRowCount, grid.rows.size());
            headerWrapPoints_.push_back(wrapping.narrowsHeaders ? std::max(bodyWidth, minLatexHeaderPoints)
                                                                : wrapping.linePoints);
            columnPoints_.push_back(std::max(bodyWidth, measureCells(column, 0, grid.headerRowCount)) +
                                    2 * latexColumnPaddingPoints);
        }
    }

    /// Returns the tabulars, or none if a column does not fit beside the key columns.
    [[nodiscard]] std::vector<LatexTabular> split(double maxHeightLines) const {
        std::vector<IndexList> groups = groupColumns(latexTextWidthPoints);
        if (groups.empty()) {
            return {};
        }
        // The narrowest width with the same number of groups balances them.
        for (int width = static_cast<int>(latexTextWidthPoints); groups.size() > 1; width -= 4) {
            std::vector<IndexList> narrowerGroups = groupColumns(width);
            if (narrowerGroups.size() != groups.size()) {
                break;
            }
            groups = std::move(narrowerGroups);
        }
        std::vector<LatexTabular> tabulars;
        for (const IndexList& columns : groups) {
            appendTabulars(tabulars, columns, maxHeightLines);
        }
        return tabulars;
    }

private:
    [[nodiscard]] LatexCell wrapCell(std::size_t row, std::size_t column, bool repeatsLabel) const {
        const GridCell& cell = grid_.rows[row][column];
        const double scale = cell.isBold ? latexBoldWidthFactor : 1;
        const double lineWidth = row < grid_.headerRowCount ? headerWrapPoints_[column] : wrapping_.linePoints;
        return {wrapLatexText(repeatsLabel ? cell.repeatedText : cell.text, lineWidth / scale,
                              std::max(wrapping_.linePoints, wrapping_.maxWordPoints) / scale),
                cell.isBold};
    }

    [[nodiscard]] double measureCells(std::size_t column, std::size_t firstRow, std::size_t endRow) const {
        double width = 0;
        for (std::size_t row = firstRow; row < endRow; ++row) {
            const LatexCell cell = wrapCell(row, column, true);
            for (const std::string& line : cell.lines) {
                width = std::max(width, estimateLatexWidth(line) * (cell.isBold ? latexBoldWidthFactor : 1));
            }
        }
        return width;
    }

    [[nodiscard]] double measureColumns(const IndexList& columns) const {
        double width = -2 * latexColumnPaddingPoints; // the outer columns have no outer padding
        for (const std::size_t column : columns) {
            width += columnPoints_[column];
        }
        return width;
    }

    /// Returns the columns of each tabular. Empty if one column does not fit `maxWidth` beside the key columns.
    [[nodiscard]] std::vector<IndexList> groupColumns(double maxWidth) const {
        const auto keyColumns = std::views::iota(0UZ, grid_.keyColumnCount) | std::ranges::to<IndexList>();
        std::vector<IndexList> groups;
        for (std::size_t column = grid_.keyColumnCount; column < columnPoints_.size(); ++column) {
            if (groups.empty() || measureColumns(groups.back()) + columnPoints_[column] > maxWidth) {
                groups.push_back(keyColumns);
            }
            groups.back().push_back(column);
            if (measureColumns(groups.back()) > maxWidth) {
                return {};
            }
        }
        return groups;
    }

    [[nodiscard]] LatexRow wrapRow(std::size_t row, const IndexList& columns, bool isFirstBodyRow) const {
        LatexRow cells;
        for (const std::size_t column : columns) {
            const bool isHeaderStart = row < grid_.headerRowCount && cells.size() == grid_.keyColumnCount;
            cells.push_back(wrapCell(row, column, isFirstBodyRow || isHeaderStart));
        }
        return cells;
    }

    void appendTabulars(std::vector<LatexTabular>& tabulars, const IndexList& columns, double maxHeightLines) const {
        LatexTabular empty{.widthPoints = measureColumns(columns), .heightLines = latexRuleLines};
        for (const std::size_t column : columns) {
            empty.alignments += grid_.alignments[column];
        }
        for (std::size_t row = 0; row < grid_.headerRowCount; ++row) {
            empty.headerRows.push_back(wrapRow(row, columns, false));
            empty.heightLines += static_cast<double>(countLatexLines(empty.headerRows.back())) + latexRowGapLines;
        }
        const auto maxRowLines = static_cast<std::size_t>(std::max(5.0, maxHeightLines - empty.heightLines - 1));
        tabulars.push_back(empty);
        for (std::size_t row = grid_.headerRowCount; row < grid_.rows.size(); ++row) {
            LatexRow cells = wrapRow(row, columns, false);
            while (countLatexLines(cells) > 0) {
                const auto lineCount = static_cast<double>(countLatexLines(cells));
                if (!tabulars.back().bodyRows.empty() && tabulars.back().heightLines + lineCount > maxHeightLines) {
                    tabulars.push_back(empty);
                }
                if (tabulars.back().bodyRows.empty() && !cells[0].lines.empty() && cells[0].lines[0].empty()) {
                    cells = wrapRow(row, columns, true);
                }
                tabulars.back().bodyRows.push_back(takeFirstLines(cells, maxRowLines));
                tabulars.back().heightLines +=
                    static_cast<double>(countLatexLines(tabulars.back().bodyRows.back())) + latexRowGapLines;
            }
        }
    }

    /// Removes up to `lineCount` lines from each of `cells`, and returns them. A row can be taller than a page.
    static LatexRow takeFirstLines(LatexRow& cells, std::size_t lineCount) {
        LatexRow taken = cells;
        for (auto&& [takenCell, cell] : std::views::zip(taken, cells)) {
            takenCell.lines.resize(std::min(lineCount, cell.lines.size()));
            cell.lines.erase(cell.lines.begin(), cell.lines.begin() + std::ssize(takenCell.lines));
        }
        return taken;
    }

    const CellGrid& grid_;
    LatexWrapping wrapping_;
    std::vector<double> headerWrapPoints_;
    std::vector<double> columnPoints_; ///< includes the padding
};

} // namespace

std::size_t countLatexLines(const LatexRow& row) {
    std::size_t count = 0;
    for (const LatexCell& cell : row) {
        count = std::max(count, cell.lines.size());
    }
    return count;
}

std::vector<LatexTabular> layOutLatexTable(const Table& table, double maxHeightLines) {
    if (table.header.empty()) {
        return {};
    }
    std::vector grids{makeCellGrid(table)};
    if (grids[0].keyColumnCount > 0 && !table.rows.empty() && table.rows.size() <= maxTransposedColumnCount) {
        grids.push_back(transposeCellGrid(grids[0]));
    }
    const auto computeCost = [maxHeightLines](const std::vector<LatexTabular>& tabulars) {
        const auto isTooTall = [&](const LatexTabular& tabular) { return tabular.heightLines > maxHeightLines + 1; };
        return std::pair(tabulars.empty() || std::ranges::any_of(tabulars, isTooTall),
                         tabulars.empty() ? std::numeric_limits<std::size_t>::max() : tabulars.size());
    };
    // Of the layouts with the least cost, the first is used: it keeps the orientation and wraps least.
    constexpr std::array<LatexWrapping, 6> wrappings{
        {{.linePoints = 330, .narrowsHeaders = false}, {330}, {220}, {150}, {110}, {76}}};
    std::vector<LatexTabular> best;
    for (const CellGrid& grid : grids) {
        for (const LatexWrapping& wrapping : wrappings) {
            auto tabulars = WrappedGrid(grid, wrapping).split(maxHeightLines);
            if (computeCost(tabulars) < computeCost(best)) {
                best = std::move(tabulars);
            }
            if (computeCost(best) == std::pair(false, 1UZ)) {
                return best;
            }
        }
    }
    // The key columns and one more column of this width always fit.
    return best.empty() ? WrappedGrid(grids[0], {.linePoints = 68, .maxWordPoints = 76}).split(maxHeightLines) : best;
}

} // namespace sunder
