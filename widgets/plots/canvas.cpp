#include "widgets/plots/canvas.h"

#include "core/io/escaping.h"
#include "widgets/plots/figure_text.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

constexpr int barGap = 8;
constexpr int barWidth = 10;

class CallbackLayerable : public QCPLayerable {
public:
    CallbackLayerable(QCustomPlot* plot, const QString& layer, bool clipped, std::function<void(QCPPainter&)> drawing)
        : QCPLayerable(plot, layer), clipped_(clipped), drawing_(std::move(drawing)) {}

protected:
    [[nodiscard]] QRect clipRect() const override {
        // QCustomPlot moves every clip up by a pixel.
        return (clipped_ ? mParentPlot->axisRect()->rect() : mParentPlot->viewport()).translated(0, 1);
    }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { drawing_(*painter); }

private:
    bool clipped_;
    std::function<void(QCPPainter&)> drawing_;
};

} // namespace

Canvas::Canvas(QWidget* parent) : QCustomPlot(parent) {
    hide();
    setViewport({0, 0, 1, 1}); // its own buffers are never shown
    for (QCPAxis* axis : {xAxis, yAxis, yAxis2}) {
        axis->setNumberFormat("g");
        axis->setTickLength(0, 4);
        axis->setSubTicks(false);
        axis->setTickLabelPadding(2);
        axis->setLabelPadding(2);
        axis->setPadding(4);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    yAxis2->setTickLabelPadding(4); // separates a tick from a label's minus sign
    yAxis2->setOffset(barGap + barWidth);
    addDrawing("axes", false, [this](QCPPainter& painter) {
        if (!exportPixelRatio_) {
            layOutLegend(getScreenLegendArea(), font(), &painter);
        }
        drawColorBar(painter);
    });
}

void Canvas::addDrawing(const QString& layer, bool clipped, std::function<void(QCPPainter&)> drawing) {
    new CallbackLayerable(this, layer, clipped, std::move(drawing));
}

void Canvas::setColorBar(ColorMap map, const PlotAxis& quantity, Extent range) {
    colorBar_ = map;
    yAxis2->setVisible(true);
    descriptions_[yAxis2] = quantity;
    yAxis2->setRange(range.low, range.high);
}

void Canvas::setUpAxis(QCPAxis& axis, const PlotAxis& description, bool integerTicks) {
    descriptions_[&axis] = description;
    axis.setScaleType(description.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    if (description.logarithmic) {
        axis.setTicker(QSharedPointer<RoundNumberTicker>::create(axis, std::identity(), std::identity()));
    } else if (integerTicks) {
        const auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
        ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
        axis.setTicker(ticker);
    } else {
        axis.setTicker(QSharedPointer<QCPAxisTicker>::create());
    }
}

void Canvas::setTickNames(QCPAxis& axis, const QStringList& names) {
    const QFontMetrics metrics(axis.tickLabelFont());
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    // A figure fits the names to its own layout.
    const bool isExported = static_cast<const Canvas*>(axis.parentPlot())->exportPixelRatio_.has_value();
    for (qsizetype index = 0; index < names.size(); ++index) {
        QStringList lines = names[index].split('\n');
        for (QString& line : lines) {
            line = metrics.elidedText(line, Qt::ElideRight, 26 * metrics.averageCharWidth());
        }
        ticker->addTick(static_cast<double>(index), isExported ? names[index] : lines.join('\n'));
    }
    axis.setTicker(ticker);
}

void Canvas::setStyle(const QPalette& colors, const QFont& font) {
    colors_ = colors;
    setFont(font);
    const QColor axisColor = colors.color(QPalette::PlaceholderText);
    QColor gridColor = axisColor;
    gridColor.setAlpha(45);
    for (QCPAxis* axis : {xAxis, yAxis, yAxis2}) {
        axis->setBasePen(axis == yAxis2 ? QPen(Qt::NoPen) : QPen(axisColor, 0));
        axis->setTickPen(QPen(axisColor, 0));
        axis->grid()->setPen(QPen(gridColor, 0));
        axis->setTickLabelColor(colors.color(QPalette::Text));
        axis->setLabelColor(colors.color(QPalette::Text));
        axis->setTickLabelFont(font);
        axis->setLabelFont(font);
    }
}

void Canvas::applyLayout(const QRect& area) {
    setViewport(area);
    const QFontMetrics metrics(font());
    const int line = metrics.height();
    const int digit = metrics.horizontalAdvance('0');
    xAxis->ticker()->setTickCount(std::max(3, area.width() / (14 * digit)));
    for (QCPAxis* axis : {yAxis, yAxis2}) {
        axis->ticker()->setTickCount(
            std::clamp((area.height() - 3 * line) / (5 * line / 2), area.height() > 4 * line ? 3 : 2, 8));
    }
    const bool hasHorizontalLabels = !sharesHorizontalAxis_;
    const int legendHeight = layOutLegend(getScreenLegendArea(), font(), nullptr);
    const int length = area.height() - legendHeight - (hasHorizontalLabels ? 3 * line : line);
    for (const auto& [axis, description] : descriptions_) {
        // If the full label does not fit, display only the unit.
        const int availablePixels = axis == xAxis ? area.width() - 4 * line : length;
        const bool shorten =
            metrics.horizontalAdvance(description.text()) > availablePixels && !description.unit.isEmpty();
        axis->setLabel(
            metrics.elidedText(shorten ? description.unit : description.text(), Qt::ElideRight, availablePixels));
    }
    xAxis->setTickLabels(hasHorizontalLabels);
    if (!hasHorizontalLabels) {
        xAxis->setLabel({});
    }
    // Minimum margins that fit four digits align the axes of vertically stacked plots.
    const int labelMargin = 4 * digit + line + 13;
    axisRect()->setMinimumMargins({yAxis->label().isEmpty() ? digit : labelMargin,
                                   legendHeight + std::max(headroom_, line / 2 + 3),
                                   colorBar_ ? labelMargin + barGap + barWidth + 2 : 2 * digit, 0});
    updateLayout();
}

QRectF Canvas::mapToPixelRect(Extent x, Extent y) const {
    // At high zoom an edge can overflow the rasterizer's integer coordinates, so clip the rectangle.
    const QRectF clipBounds = QRectF(viewport()).adjusted(-1e4, -1e4, 1e4, 1e4);
    const QPointF belowTop(0, 1); // QCustomPlot's vertical axis ends a pixel above its rectangle
    return QRectF(mapToPixel(x.low, y.high) + belowTop, mapToPixel(x.high, y.low) + belowTop) & clipBounds;
}

QRect Canvas::getScreenLegendArea() const {
    return viewport().adjusted(8, 0, -8, -viewport().height() * 3 / 5);
}

int Canvas::layOutLegend(const QRect& area, const QFont& legendFont, QCPPainter* painter) const {
    if (legend_.empty()) {
        return 0;
    }
    const int line = QFontMetrics(legendFont).height();
    const int symbolWidth = 3 * line / 2;
    const auto layOutEntries = [&](int maxNameWidth, QCPPainter* target) {
        QPoint position = area.topLeft();
        for (const LegendEntry& entry : legend_) {
            const QString name = fitFigureText(legendFont, entry.name, maxNameWidth);
            const int width = symbolWidth + 4 + qCeil(measureFigureText(legendFont, name).width());
            if (position.x() > area.left() && position.x() + width > area.right()) {
                position = {area.left(), position.y() + line};
            }
            if (target) {
                target->save();
                target->setRenderHint(QPainter::Antialiasing);
                entry.drawSymbol(*target, QRectF(position, QSizeF(symbolWidth, line)));
                target->restore();
                target->setFont(legendFont);
                target->setPen(colors_.color(QPalette::Text));
                drawFigureText(*target, QRectF(position + QPoint(symbolWidth + 4, 0), QSizeF(0, line)),
                               Qt::AlignLeft | Qt::AlignVCenter, name);
            }
            position.rx() += width + 2 * line / 3;
        }
        return position.y() + line - area.top();
    };
    int nameWidth = area.width() - 2 * line;
    while (nameWidth > 5 * line && layOutEntries(nameWidth, nullptr) > std::max(area.height(), 2 * line)) {
        nameWidth = nameWidth * 4 / 5;
    }
    return layOutEntries(nameWidth, painter);
}

void Canvas::drawColorBar(QCPPainter& painter) const {
    if (!colorBar_) {
        return;
    }
    QImage ramp(1, 256, QImage::Format_RGB32);
    std::ranges::reverse_copy(getColorTable(*colorBar_), reinterpret_cast<QRgb*>(ramp.bits()));
    const QRect axes = axisRect()->rect();
    // SVG viewers blur the edges of an image that is one pixel wide.
    painter.drawImage(QRect(axes.right() + 1 + barGap, axes.top(), barWidth, axes.height()), ramp.scaled(16, 256));
}

RoundNumberTicker::RoundNumberTicker(QCPAxis& axis, Mapping toAxis, Mapping fromAxis)
    : axis_(axis), toAxis_(std::move(toAxis)), fromAxis_(std::move(fromAxis)) {}

QVector<double> RoundNumberTicker::createTickVector(double /*tickStep*/, const QCPRange& range) {
    const auto toLinear = [this](double coordinate) {
        return axis_.scaleType() == QCPAxis::stLogarithmic ? std::log(coordinate) : coordinate;
    };
    const double gap = 0.62 * (toLinear(range.upper) - toLinear(range.lower)) / tickCount();
    const double low = fromAxis_(range.lower);
    const double high = fromAxis_(range.upper);
    QVector<double> ticks;
    const auto addTickIfClear = [&](double value) {
        const double coordinate = toAxis_(value);
        const auto isNear = [&](double tick) { return std::abs(toLinear(tick) - toLinear(coordinate)) < gap; };
        if (value >= low * (1 - 1e-9) && range.contains(coordinate) && std::ranges::none_of(ticks, isNear)) {
            ticks.push_back(coordinate);
        }
    };
    if (low <= 0) {
        addTickIfClear(0);
    }
    const int top = static_cast<int>(std::floor(std::log10(high)));
    const int bottom = low > 0 ? static_cast<int>(std::floor(std::log10(low))) : top - 2;
    for (const double digit : {1, 5, 2, 3, 4, 8, 6}) {
        for (int power = top; power >= bottom; --power) {
            addTickIfClear(digit * std::pow(10.0, power));
        }
    }
    if (high < 3 * low) {
        const double step = cleanMantissa((high - low) / tickCount());
        for (int index = 0; index <= 2 * tickCount(); ++index) {
            addTickIfClear((std::ceil(low / step) + index) * step);
        }
    }
    std::ranges::sort(ticks);
    return ticks;
}

QString RoundNumberTicker::getTickLabel(double tick, const QLocale& locale, QChar formatChar, int precision) {
    return QCPAxisTicker::getTickLabel(fromAxis_(tick), locale, formatChar, precision);
}

void RangeAccumulator::add(double value) {
    if (!std::isfinite(value) || (logarithmic_ && value <= 0)) {
        return;
    }
    const double coordinate = logarithmic_ ? std::log(value) : value;
    dataRange_ = dataRange_ ? Extent{std::min(dataRange_->low, coordinate), std::max(dataRange_->high, coordinate)}
                            : Extent{coordinate, coordinate};
}

Extent RangeAccumulator::range(double margin) const {
    if (fixed_) {
        return *fixed_;
    }
    const Extent dataRange = dataRange_.value_or(Extent{});
    const bool isPoint = dataRange.size() <= 1e-9 * std::abs(dataRange.high);
    const double padding = isPoint ? std::max(0.5, 0.1 * std::abs(dataRange.high)) : margin * dataRange.size();
    const Extent padded{dataRange.low - padding, dataRange.high + padding};
    return logarithmic_ ? Extent{std::exp(padded.low), std::exp(padded.high)} : padded;
}

QString formatQuantity(double value, const QString& unit) {
    const QString number = std::abs(value) >= 1000 && std::abs(value) < 1e9 ? QString::number(value, 'f', 0)
                                                                            : QString::number(value, 'g', 4);
    return unit.isEmpty() ? number : number + ' ' + unit;
}

void drawOutlinedPolyline(QPainter& painter, const QPolygonF& line, const QColor& color) {
    painter.setPen(QPen(QColor(0, 0, 0, 170), 3, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawPolyline(line);
    painter.setPen(QPen(color, 1));
    painter.drawPolyline(line);
}

std::string escapeCsvCell(const QString& text) {
    return escapeCsv(text.toStdString());
}

} // namespace sunder
