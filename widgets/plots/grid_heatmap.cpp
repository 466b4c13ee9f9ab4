#include "widgets/plots/grid_heatmap.h"

#include "core/io/escaping.h"
#include "widgets/plots/canvas.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

void drawTiedCellOutline(QPainter& painter, const QRectF& box, const QColor& color) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(color, 1, Qt::DashLine, Qt::FlatCap, Qt::MiterJoin));
    painter.drawRect(box);
}

std::vector<std::string> formatUncertaintyCsvCells(const GridHeatmap::Uncertainty& uncertainty) {
    const Extent interval = uncertainty.interval.value_or(Extent{qQNaN(), qQNaN()});
    return {formatCsvNumber(interval.low), formatCsvNumber(interval.high), std::to_string(uncertainty.mixtureCount),
            std::to_string(uncertainty.seedCount), uncertainty.isTied ? (*uncertainty.isTied ? "yes" : "no") : ""};
}

} // namespace

GridHeatmap::GridHeatmap(const QString& title, QWidget* parent) : Plot(title, parent) {
    canvas().xAxis->grid()->setVisible(false);
    canvas().yAxis->grid()->setVisible(false);
    canvas().addDrawing("main", true, [this](QCPPainter& painter) {
        drawCells(painter);
        drawOutlines(painter);
    });
}

void GridHeatmap::setGrid(CellAxis columns, CellAxis rows) {
    columns_ = std::move(columns);
    rows_ = std::move(rows);
    values_.assign(columns_.names.size() * rowCount(), std::nullopt);
    uncertainties_.clear();
    current_.reset();
    best_.reset();
    cursor_ = {};
    applyPalette(palette());
    setLimits({-0.5, std::max<double>(1, columns_.names.size()) - 0.5}, {-0.5, rowCount() - 0.5});
    refresh();
}

void GridHeatmap::setQuantity(const QString& label, const QString& unit, int decimals) {
    quantity_ = {.label = label, .unit = unit};
    decimals_ = decimals;
    applyPalette(palette());
    refresh();
}

void GridHeatmap::setValue(Cell cell, double value) {
    if (containsCell(cell)) {
        values_[getCellIndex(cell)] = value;
        canvas().setColorBar(ColorMap::Amount, quantity_, valueRange());
        refresh();
    }
}

std::optional<double> GridHeatmap::value(Cell cell) const {
    return containsCell(cell) ? values_[getCellIndex(cell)] : std::nullopt;
}

void GridHeatmap::setUncertainty(Cell cell, const Uncertainty& uncertainty) {
    if (containsCell(cell)) {
        uncertainties_.resize(values_.size());
        uncertainties_[getCellIndex(cell)] = uncertainty;
        updateLegend();
        refresh();
    }
}

GridHeatmap::Uncertainty GridHeatmap::getUncertainty(Cell cell) const {
    return containsCell(cell) && !uncertainties_.empty() ? uncertainties_[getCellIndex(cell)] : Uncertainty();
}

void GridHeatmap::setCurrent(std::optional<Cell> cell) {
    current_ = cell;
    cursor_ = cell && containsCell(*cell) ? *cell : cursor_;
    refresh();
}

void GridHeatmap::setBest(std::optional<Cell> cell) {
    best_ = cell;
    refresh();
}

int GridHeatmap::rowCount() const {
    return std::max(1, static_cast<int>(rows_.names.size()));
}

bool GridHeatmap::containsCell(Cell cell) const {
    return cell.column >= 0 && cell.column < columns_.names.size() && cell.row >= 0 && cell.row < rowCount();
}

GridHeatmap::Cell GridHeatmap::getCell(int index) const {
    const auto columnCount = static_cast<int>(columns_.names.size());
    return {.column = index % columnCount, .row = index / columnCount};
}

Extent GridHeatmap::valueRange() const {
    RangeAccumulator accumulator({});
    for (const auto& value : values_) {
        accumulator.add(value.value_or(qQNaN()));
    }
    return accumulator.range(0);
}

QRectF GridHeatmap::computeCellRect(Cell cell) const {
    return canvas().mapToPixelRect({cell.column - 0.5, cell.column + 0.5}, {cell.row - 0.5, cell.row + 0.5});
}

QString GridHeatmap::describeCell(Cell cell) const {
    QString text = columns_.label + ' ' + columns_.names.value(cell.column);
    if (!rows_.names.isEmpty()) {
        text += ", " + rows_.label + ' ' + rows_.names.value(cell.row);
    }
    const auto cellValue = value(cell);
    if (!cellValue) {
        return text + tr(": not computed yet");
    }
    if (!std::isfinite(*cellValue)) {
        return text + tr(": no value");
    }
    text += ": " + formatQuantity(*cellValue, quantity_.unit);
    const Uncertainty uncertainty = getUncertainty(cell);
    if (const auto& interval = uncertainty.interval) {
        text += QString(" [%1, %2]").arg(interval->low, 0, 'f', decimals_).arg(interval->high, 0, 'f', decimals_);
    }
    if (uncertainty.mixtureCount > 0) {
        text += tr(", n = %1").arg(uncertainty.mixtureCount);
    }
    if (uncertainty.isTied && cell != best_) {
        text += *uncertainty.isTied ? tr(", tied with the best") : tr(", below the best");
    }
    return text;
}

void GridHeatmap::applyPalette(const QPalette& /*colors*/) {
    canvas().xAxis->setLabel(columns_.label);
    canvas().yAxis->setLabel(rows_.label);
    Canvas::setTickNames(*canvas().xAxis, columns_.names);
    Canvas::setTickNames(*canvas().yAxis, rows_.names);
    canvas().setColorBar(ColorMap::Amount, quantity_, valueRange());
    updateLegend();
}

void GridHeatmap::updateLegend() {
    std::vector<LegendEntry> legend;
    if (std::ranges::contains(uncertainties_, std::optional(true), &Uncertainty::isTied)) {
        legend.push_back({tr("Cannot be told from the best (★)"), [this](QCPPainter& painter, const QRectF& box) {
                              drawTiedCellOutline(painter, box.adjusted(1, 3, -1, -3),
                                                  canvas().colors().color(QPalette::Text));
                          }});
    }
    canvas().setLegend(std::move(legend));
}

void GridHeatmap::drawCells(QPainter& painter) const {
    const Extent range = valueRange();
    painter.setFont(font());
    for (int index = 0; index < std::ssize(values_); ++index) {
        const Cell cell = getCell(index);
        const QRectF box = computeCellRect(cell).adjusted(0.5, 0.5, -0.5, -0.5);
        const auto cellValue = values_[index];
        const bool known = cellValue && std::isfinite(*cellValue);
        const QColor fill = known ? sampleColorMap(ColorMap::Amount, (*cellValue - range.low) / range.size())
                                  : canvas().colors().color(QPalette::Window);
        painter.fillRect(box, fill);
        painter.setPen(getContrastingTextColor(fill));
        const QString number = known ? QString::number(*cellValue, 'f', decimals_) : QString(cellValue ? "–" : "");
        const QString star = cell == best_ ? "★" : "";
        const auto fits = [&](const QString& text) {
            return fontMetrics().horizontalAdvance(text) < box.width() && fontMetrics().ascent() < box.height();
        };
        painter.drawText(box, Qt::AlignCenter, fits(star + number) ? star + number : star);
        if (getUncertainty(cell).isTied.value_or(false)) {
            const double inset = std::min(4.0, std::min(box.width(), box.height()) / 8);
            drawTiedCellOutline(painter, box.adjusted(inset, inset, -inset, -inset), getContrastingTextColor(fill));
        }
    }
}

void GridHeatmap::drawOutlines(QPainter& painter) const {
    if (current_ && containsCell(*current_) && !isExporting()) {
        painter.setBrush(Qt::NoBrush);
        painter.setPen(QPen(Qt::black, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(computeCellRect(*current_).adjusted(1, 1, -1, -1));
        painter.setPen(QPen(Qt::white, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(computeCellRect(*current_).adjusted(3, 3, -3, -3));
    }
}

void GridHeatmap::paintOverlay(QPainter& painter) const {
    if (hasFocus() && cursor_ != current_) {
        drawOutlinedPolyline(painter, computeCellRect(cursor_).adjusted(2, 2, -3, -3));
    }
}

Plot::CsvWriter GridHeatmap::makeCsvWriter() const {
    // Write a numeric name as a number: text escaping would alter one that starts with a minus sign.
    const auto formatName = [](const QString& name) {
        bool isNumber = false;
        const double number = name.toDouble(&isNumber);
        return isNumber ? formatCsvNumber(number) : escapeCsvCell(name);
    };
    const auto formatRow = [&](const QString& column, const QString& row, const std::string& valueCell,
                               const std::vector<std::string>& uncertaintyCells) {
        std::vector cells{formatName(column)};
        if (!rows_.names.isEmpty()) {
            cells.push_back(formatName(row));
        }
        cells.push_back(valueCell);
        if (!uncertainties_.empty()) {
            cells.append_range(uncertaintyCells);
        }
        return formatCsvRow(cells);
    };
    std::string text = formatRow(columns_.label, rows_.label, escapeCsvCell(quantity_.text()),
                                 {"Low", "High", "Mixtures", "Seeds", "Tied with best"});
    for (int column = 0; column < columns_.names.size(); ++column) {
        for (int row = 0; row < rowCount(); ++row) {
            text += formatRow(columns_.names[column], rows_.names.value(row),
                              formatCsvNumber(value({column, row}).value_or(qQNaN())),
                              formatUncertaintyCsvCells(getUncertainty({column, row})));
        }
    }
    return makeTextWriter(std::move(text));
}

bool GridHeatmap::onPointer(const PointerEvent& pointer) {
    const Cell cell{qRound(pointer.value.x()), qRound(pointer.value.y())};
    setReadout(containsCell(cell) ? describeCell(cell) : QString());
    if (pointer.action == PointerEvent::Action::Click && containsCell(cell)) {
        cursor_ = cell;
        update();
        pickAtCursor();
    }
    return false;
}

void GridHeatmap::moveCursor(QPoint steps, Qt::KeyboardModifiers /*modifiers*/) {
    if (const Cell next{cursor_.column + steps.x(), cursor_.row + steps.y()}; containsCell(next)) {
        cursor_ = next;
    }
    setReadout(describeCell(cursor_));
}

void GridHeatmap::pickAtCursor() {
    Q_EMIT picked(cursor_.column, cursor_.row);
}

} // namespace sunder
