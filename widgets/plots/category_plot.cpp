#include "widgets/plots/category_plot.h"

#include "core/io/escaping.h"
#include "widgets/plots/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sunder {
namespace {

constexpr double groupWidth = 0.76;

bool isFiniteExtent(const std::optional<Extent>& extent) {
    return extent && std::isfinite(extent->low) && std::isfinite(extent->high);
}

} // namespace

CategoryPlot::CategoryPlot(const QString& title, QWidget* parent) : Plot(title, parent) {
    canvas().xAxis->grid()->setVisible(false);
    canvas().addDrawing("main", true, [this](QCPPainter& painter) { drawValues(painter); });
}

void CategoryPlot::setAxes(const QString& categoryLabel, PlotAxis y) {
    categoryLabel_ = categoryLabel;
    y_ = std::move(y);
    updateAxes();
}

void CategoryPlot::setData(QStringList categories, std::vector<CategorySeries> series) {
    categories_ = std::move(categories);
    series_ = std::move(series);
    cursorSlot_ = -1;
    updateAxes();
}

int CategoryPlot::slotCount() const {
    return static_cast<int>(categories_.size() * std::ssize(series_));
}

const CategoryValue* CategoryPlot::findSlotValue(int slot) const {
    const auto& values = series_[slot % series_.size()].values;
    const std::size_t category = slot / series_.size();
    return category < values.size() && std::isfinite(values[category].value) ? &values[category] : nullptr;
}

Extent CategoryPlot::getSlotExtent(int slot) const {
    const auto [category, series] = std::div(slot, static_cast<int>(series_.size()));
    const double width = groupWidth / static_cast<double>(series_.size());
    const double left = category - groupWidth / 2 + series * width;
    return {left + 0.05 * width, left + 0.95 * width};
}

void CategoryPlot::updateAxes() {
    RangeAccumulator y(y_);
    for (int slot = 0; slot < slotCount(); ++slot) {
        if (const CategoryValue* value = findSlotValue(slot)) {
            const Extent body = value->box.value_or(Extent{0, value->value});
            const Extent interval = value->interval.value_or(body);
            for (const double coordinate : {value->value, body.low, body.high, interval.low, interval.high}) {
                y.add(coordinate);
            }
            std::ranges::for_each(value->points, [&y](double point) { y.add(point); });
        }
    }
    canvas().xAxis->setLabel(categoryLabel_);
    canvas().setUpAxis(*canvas().yAxis, y_);
    applyPalette(palette());
    setLimits({-0.5, std::max<double>(1, categories_.size()) - 0.5}, y.range(0.05));
    onViewChanged();
    refresh();
}

void CategoryPlot::onViewChanged() {
    const double categoryWidth = (width() - 5 * fontMetrics().height()) / viewX().size();
    // Rotated labels may take a third of the height. A figure lays out the whole names itself.
    const int widthLimit = std::max(height() / 3, static_cast<int>(categoryWidth) - 7);
    QStringList labels = categories_;
    int maxLabelWidth = 0;
    for (QString& label : labels) {
        if (!isExporting() && fontMetrics().size(0, label).width() > widthLimit) {
            label = fontMetrics().elidedText(label.simplified(), Qt::ElideRight, widthLimit);
        }
        maxLabelWidth = std::max(maxLabelWidth, fontMetrics().size(0, label).width());
    }
    Canvas::setTickNames(*canvas().xAxis, labels);
    // QCustomPlot omits a label that would cross the left edge, so a long label needs a larger rotation.
    const double availableWidth = 3 * fontMetrics().height() + categoryWidth / 2;
    const double degrees =
        std::max(30.0, qRadiansToDegrees(std::acos(std::clamp(availableWidth / std::max(maxLabelWidth, 1), 0.0, 1.0))));
    canvas().xAxis->setTickLabelRotation(maxLabelWidth + 6 < categoryWidth ? 0 : -degrees);
}

void CategoryPlot::applyPalette(const QPalette& plotPalette) {
    CategoryPlot::onViewChanged();
    std::vector<LegendEntry> legend;
    for (const CategorySeries& series : series_) {
        if (!series.name.isEmpty()) {
            legend.push_back(
                {series.name, [color = series.color.resolve(plotPalette)](QCPPainter& painter, const QRectF& box) {
                     painter.fillRect(box.adjusted(6, 3, 0, -3), color);
                 }});
        }
    }
    canvas().setLegend(std::move(legend));
}

void CategoryPlot::drawValues(QPainter& painter) const {
    const QColor textColor = canvas().colors().color(QPalette::Text);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int slot = 0; slot < slotCount(); ++slot) {
        const CategoryValue* value = findSlotValue(slot);
        if (!value) {
            continue;
        }
        const Extent x = getSlotExtent(slot);
        const double middle = std::midpoint(x.low, x.high);
        const auto toPixel = [this](double dataX, double dataY) { return canvas().mapToPixel(dataX, dataY); };
        const auto drawCrossbar = [&](double dataY, double widthFraction) {
            painter.drawLine(toPixel(middle - widthFraction * x.size() / 2, dataY),
                             toPixel(middle + widthFraction * x.size() / 2, dataY));
        };
        const QColor color = value->color.value_or(series_[slot % series_.size()].color).resolve(canvas().colors());
        const bool isBox = isFiniteExtent(value->box);
        const Extent body = isBox ? *value->box : Extent{y_.logarithmic ? viewY().low : 0, value->value};
        // With many series, lines of the full width would hide the colors.
        const double lineWidth = std::clamp((toPixel(x.high, body.low) - toPixel(x.low, body.low)).x() / 6, 0.6, 1.5);
        QColor fill = color;
        fill.setAlpha(isBox ? 90 : 220);
        painter.setPen(isBox ? QPen(color, lineWidth) : QPen(Qt::NoPen));
        painter.setBrush(fill);
        painter.drawRect(QRectF(toPixel(x.low, body.low), toPixel(x.high, body.high)).normalized());

        painter.setPen(QPen(isBox ? color : textColor, lineWidth));
        if (isFiniteExtent(value->interval)) {
            const Extent inner = isBox ? body : Extent{value->value, value->value};
            painter.drawLine(toPixel(middle, value->interval->low), toPixel(middle, inner.low));
            painter.drawLine(toPixel(middle, value->interval->high), toPixel(middle, inner.high));
            drawCrossbar(value->interval->low, 0.35);
            drawCrossbar(value->interval->high, 0.35);
        }
        if (isBox) {
            painter.setPen(QPen(textColor, 2.5, Qt::SolidLine, Qt::FlatCap));
            drawCrossbar(value->value, 1);
        }
        painter.setPen(QPen(textColor, 1));
        for (const double point : value->points) {
            if (std::isfinite(point)) {
                painter.drawEllipse(toPixel(middle, point), 2.5, 2.5);
            }
        }
    }
}

void CategoryPlot::paintOverlay(QPainter& painter) const {
    if (cursorSlot_ >= 0 && !readout().isEmpty()) {
        QColor highlightColor = palette().color(QPalette::Text);
        highlightColor.setAlpha(25);
        painter.fillRect(canvas().mapToPixelRect(getSlotExtent(cursorSlot_), viewY()), highlightColor);
    }
}

Plot::CsvWriter CategoryPlot::makeCsvWriter() const {
    std::string text =
        formatCsvRow(std::array{escapeCsvCell(categoryLabel_.isEmpty() ? "Category" : categoryLabel_),
                                escapeCsv("Series"), escapeCsvCell(y_.text()), escapeCsv("Low"), escapeCsv("High"),
                                escapeCsv("First quartile"), escapeCsv("Third quartile"), escapeCsv("Points")});
    const Extent undefinedExtent{qQNaN(), qQNaN()};
    for (int slot = 0; slot < slotCount(); ++slot) {
        if (const CategoryValue* value = findSlotValue(slot)) {
            std::vector cells{escapeCsvCell(categories_[slot / std::ssize(series_)]),
                              escapeCsvCell(series_[slot % series_.size()].name)};
            const Extent interval = value->interval.value_or(undefinedExtent);
            const Extent box = value->box.value_or(undefinedExtent);
            for (const double number : {value->value, interval.low, interval.high, box.low, box.high}) {
                cells.push_back(formatCsvNumber(number));
            }
            QStringList points;
            for (const double point : value->points) {
                points << QString::number(point, 'g', 9);
            }
            cells.push_back(escapeCsvCell(points.join(' ')));
            text += formatCsvRow(cells);
        }
    }
    return makeTextWriter(std::move(text));
}

void CategoryPlot::setCursorSlot(int slot) {
    cursorSlot_ = std::clamp(slot, 0, slotCount() - 1);
    QStringList names{categories_[cursorSlot_ / std::ssize(series_)], series_[cursorSlot_ % series_.size()].name};
    names.removeAll(QString());
    const CategoryValue* value = findSlotValue(cursorSlot_);
    QString text = names.join(", ") + ": " + (value ? formatQuantity(value->value, y_.unit) : tr("no value"));
    if (value && isFiniteExtent(value->interval)) {
        text +=
            tr(" (%1 to %2)").arg(formatQuantity(value->interval->low, {}), formatQuantity(value->interval->high, {}));
    }
    setReadout(text);
    update();
}

bool CategoryPlot::onPointer(const PointerEvent& pointer) {
    const int count = static_cast<int>(series_.size());
    const int category = qRound(pointer.value.x());
    const int series = qFloor(((pointer.value.x() - category) / groupWidth + 0.5) * count);
    setCursorSlot(category * count + std::clamp(series, 0, count - 1));
    if (pointer.action == PointerEvent::Action::Click) {
        pickAtCursor();
    }
    return false;
}

void CategoryPlot::moveCursor(QPoint steps, Qt::KeyboardModifiers /*modifiers*/) {
    setCursorSlot(cursorSlot_ + steps.x());
}

void CategoryPlot::pickAtCursor() {
    if (cursorSlot_ >= 0) {
        const auto [category, series] = std::div(cursorSlot_, static_cast<int>(series_.size()));
        Q_EMIT picked(category, series);
    }
}

} // namespace sunder
