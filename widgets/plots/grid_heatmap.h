#pragma once

#include "widgets/plots/plot.h"

#include <vector>

namespace sunder {

struct CellAxis {
    QString label;
    QStringList names; ///< one for each column or row
};

/// A small grid of colored cells labeled with their values, which may be set incrementally. Row 0 is at the bottom, and
/// mapToWidget(column, row) is the center of a cell.
class GridHeatmap : public Plot {
    Q_OBJECT
public:
    struct Cell {
        int column = 0;
        int row = 0;

        bool operator==(const Cell&) const = default;
    };

    /// The uncertainty of a cell's value, which is a mean over mixtures and seeds.
    struct Uncertainty {
        std::optional<Extent> interval; ///< at 95%
        int mixtureCount = 0;
        int seedCount = 0;
        std::optional<bool> isTied; ///< whether it cannot be told from the best cell; unset if that is unknown
    };

    explicit GridHeatmap(const QString& title, QWidget* parent = nullptr);

    /// Clears all values. If `rows` has no names, the grid has one unlabeled row.
    void setGrid(CellAxis columns, CellAxis rows = {});
    void clear() { setGrid({}); }
    void setQuantity(const QString& label, const QString& unit, int decimals = 2);

    /// A NaN `value` marks the cell as computed but undefined.
    void setValue(Cell cell, double value);
    [[nodiscard]] std::optional<double> value(Cell cell) const;

    /// Adds to the readout and the CSV file. A tied cell has a dashed outline, which a legend explains.
    void setUncertainty(Cell cell, const Uncertainty& uncertainty);
    [[nodiscard]] Uncertainty getUncertainty(Cell cell) const;

    /// The current cell has a solid outline, except in exported figures.
    void setCurrent(std::optional<Cell> cell);
    /// The best cell is marked with a star.
    void setBest(std::optional<Cell> cell);

    [[nodiscard]] bool isEmpty() const override { return values_.empty(); }

Q_SIGNALS:
    void picked(int column, int row);

protected:
    void applyPalette(const QPalette& colors) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;

private:
    [[nodiscard]] int rowCount() const;
    [[nodiscard]] bool containsCell(Cell cell) const;
    [[nodiscard]] qsizetype getCellIndex(Cell cell) const { return cell.row * columns_.names.size() + cell.column; }
    [[nodiscard]] Cell getCell(int index) const;
    [[nodiscard]] QString describeCell(Cell cell) const;
    [[nodiscard]] QRectF computeCellRect(Cell cell) const;
    [[nodiscard]] Extent valueRange() const;
    void updateLegend();
    void drawCells(QPainter& painter) const;
    void drawOutlines(QPainter& painter) const;

    CellAxis columns_;
    CellAxis rows_;
    PlotAxis quantity_;
    int decimals_ = 2;
    std::vector<std::optional<double>> values_;
    std::vector<Uncertainty> uncertainties_; ///< empty, or one for each value
    std::optional<Cell> current_;
    std::optional<Cell> best_;
    Cell cursor_;
};

} // namespace sunder
