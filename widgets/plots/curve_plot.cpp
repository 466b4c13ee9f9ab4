#include "widgets/plots/curve_plot.h"

#include "core/io/escaping.h"
#include "widgets/plots/canvas.h"
#include "widgets/plots/figure_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>

namespace sunder {
namespace {

QPen makeCurvePen(const Curve& curve, const QPalette& plotPalette) {
    constexpr std::array styles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::NoPen};
    // Qt strokes wide lines far more slowly than hairlines.
    const double width = curve.points.size() > 200 ? 1 : 2;
    return {curve.color.resolve(plotPalette), width, styles[static_cast<std::size_t>(curve.line)], Qt::FlatCap};
}

QPainterPath makeStarMarkerPath() {
    QPolygonF vertices;
    for (int index = 0; index <= 10; ++index) {
        const double angle = index * std::numbers::pi / 5;
        vertices << (index % 2 == 0 ? 8.0 : 3.2) * QPointF(std::sin(angle), -std::cos(angle));
    }
    QPainterPath path;
    path.addPolygon(vertices);
    return path;
}

QCPScatterStyle makeCurveMarker(const Curve& curve, const QPalette& plotPalette) {
    const QColor color = curve.color.resolve(plotPalette);
    switch (curve.marker) {
    case Curve::Marker::None:
        break;
    case Curve::Marker::Dot:
        return {QCPScatterStyle::ssCircle, color, color, 5};
    case Curve::Marker::Ring:
        return {QCPScatterStyle::ssCircle, QPen(color, 1.5), Qt::NoBrush, 7};
    case Curve::Marker::Square:
        return {QCPScatterStyle::ssSquare, color, color, 6};
    case Curve::Marker::Cross:
        return {QCPScatterStyle::ssCross, QPen(color, 2), Qt::NoBrush, 8};
    case Curve::Marker::Target:
        return {QCPScatterStyle::ssPlusCircle, QPen(color, 2), Qt::NoBrush, 13};
    case Curve::Marker::Star:
        return {makeStarMarkerPath(), QPen(color, 1), color};
    }
    // A curve with one point has no line segment, so it needs a marker to be visible.
    return curve.points.size() == 1 ? QCPScatterStyle(QCPScatterStyle::ssDisc, color, 4) : QCPScatterStyle();
}

bool isPlottable(const PlotAxis& axis, double value) {
    return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

/// Returns the rectangle of `size` beside `anchor` that covers the fewest `markers`, among those that lie in `bounds`
/// and overlap none of `annotations`.
std::optional<QRectF> findAnnotationBox(QPointF anchor, QSizeF size, const QRectF& bounds,
                                        const std::vector<CurveAnnotation>& annotations,
                                        const std::vector<QRectF>& markers) {
    std::optional<QRectF> bestBox;
    std::ptrdiff_t minCoveredCount = std::ssize(markers) + 1;
    for (const double gapPixels : {6.0, 10.0}) {
        for (const QPointF direction :
             std::initializer_list<QPointF>{{1, 0}, {0, -1}, {-1, 0}, {0, 1}, {1, -1}, {-1, 1}, {1, 1}, {-1, -1}}) {
            const double gap = gapPixels / std::hypot(direction.x(), direction.y());
            QRectF box(QPointF(), size);
            box.moveCenter(
                anchor + QPointF(direction.x() * (gap + size.width() / 2), direction.y() * (gap + size.height() / 2)));
            const auto intersectsBox = [&](const QRectF& other) { return box.intersects(other); };
            const std::ptrdiff_t coveredCount = std::ranges::count_if(markers, intersectsBox);
            if (coveredCount < minCoveredCount && bounds.contains(box) &&
                std::ranges::none_of(annotations, intersectsBox, &CurveAnnotation::box)) {
                minCoveredCount = coveredCount;
                bestBox = box;
            }
        }
    }
    return bestBox;
}

/// NaN if the point has no interval.
Extent getCurveInterval(const Curve& curve, qsizetype index) {
    return index < std::ssize(curve.intervals) ? curve.intervals[index] : Extent{qQNaN(), qQNaN()};
}

} // namespace

CurvePlot::CurvePlot(const QString& title, QWidget* parent) : Plot(title, parent) {
    canvas().addDrawing("grid", true, [this](QCPPainter& painter) {
        drawIntervalBands(painter);
        drawGuides(painter);
    });
    canvas().addDrawing("axes", true, [this](QCPPainter& painter) { drawAnnotations(painter); });
}

void CurvePlot::setAxes(PlotAxis x, PlotAxis y) {
    const bool sameScales = x.logarithmic == x_.logarithmic && y.logarithmic == y_.logarithmic;
    x_ = std::move(x);
    y_ = std::move(y);
    updateAxes();
    if (!sameScales) {
        resetZoom();
    }
}

void CurvePlot::setCurves(std::vector<Curve> curves) {
    curves_ = std::move(curves);
    updateAxes();
}

void CurvePlot::setGuides(std::vector<PlotGuide> guides) {
    guides_ = std::move(guides);
    updateAxes();
}

bool CurvePlot::isEmpty() const {
    return std::ranges::all_of(curves_, [](const Curve& curve) { return curve.points.empty(); });
}

void CurvePlot::updateAxes() {
    RangeAccumulator x(x_);
    RangeAccumulator y(y_);
    bool hasIntegerX = !x_.range || x_.range->size() >= 4;
    Extent xs{INFINITY, -INFINITY};
    for (const Curve& curve : curves_) {
        for (const QPointF& point : curve.points) {
            x.add(point.x());
            y.add(point.y());
            hasIntegerX &= point.x() == std::round(point.x());
            xs = {std::min(xs.low, point.x()), std::max(xs.high, point.x())};
        }
        for (const Extent& interval : curve.intervals) {
            y.add(interval.low);
            y.add(interval.high);
        }
    }
    for (const PlotGuide& guide : guides_) {
        (guide.orientation == Qt::Horizontal ? y : x).add(guide.value);
    }
    canvas().setUpAxis(*canvas().xAxis, x_, hasIntegerX && xs.size() >= 2);
    canvas().setUpAxis(*canvas().yAxis, y_);
    applyPalette(palette());
    setLimits(x.range(0.03), y.range(0.07));
    refresh();
}

void CurvePlot::applyPalette(const QPalette& plotPalette) {
    canvas().clearPlottables();
    std::vector<LegendEntry> legend;
    for (const Curve& curve : curves_) {
        if (!isCurveShown(curve)) {
            continue;
        }
        QVector<QCPCurveData> data;
        data.reserve(std::ssize(curve.points));
        for (const QPointF& point : curve.points) {
            const bool isValidPoint = isPlottable(x_, point.x()) && isPlottable(y_, point.y());
            data.emplace_back(static_cast<double>(data.size()), isValidPoint ? point.x() : qQNaN(),
                              isValidPoint ? point.y() : qQNaN());
        }
        const QPen pen = makeCurvePen(curve, plotPalette);
        const QCPScatterStyle marker = makeCurveMarker(curve, plotPalette);
        auto* plottable = new QCPCurve(canvas().xAxis, canvas().yAxis);
        plottable->data()->set(data, true);
        plottable->setPen(pen);
        plottable->setLineStyle(curve.line == Curve::Line::None ? QCPCurve::lsNone : QCPCurve::lsLine);
        plottable->setScatterStyle(marker);
        if (!curve.name.isEmpty()) {
            legend.push_back({curve.name, [pen, marker](QCPPainter& painter, const QRectF& box) {
                                  painter.setPen(pen);
                                  painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
                                  marker.applyTo(&painter, pen);
                                  marker.drawShape(&painter, box.center());
                              }});
        }
    }
    canvas().setLegend(std::move(legend));
}

void CurvePlot::drawIntervalBands(QPainter& painter) const {
    for (const Curve& curve : curves_ | std::views::filter([](const Curve& each) { return !each.intervals.empty(); })) {
        QPainterPath band;
        QPolygonF outline; // of the current run of points with intervals
        for (qsizetype index = 0; index <= std::ssize(curve.points); ++index) {
            const auto [low, high] = getCurveInterval(curve, index);
            if (index < std::ssize(curve.points) && isPlottable(x_, curve.points[index].x()) && isPlottable(y_, low) &&
                isPlottable(y_, high)) {
                outline.prepend(canvas().mapToPixel(curve.points[index].x(), low));
                outline.append(canvas().mapToPixel(curve.points[index].x(), high));
            } else {
                band.addPolygon(std::exchange(outline, {}));
            }
        }
        QColor color = curve.color.resolve(canvas().colors());
        color.setAlpha(55);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillPath(band, color);
    }
}

std::vector<CurveAnnotation> CurvePlot::layOutAnnotations() const {
    if (std::ranges::all_of(curves_, &QStringList::isEmpty, &Curve::annotations)) {
        return {};
    }
    const auto mapPoint = [this](const QPointF& point) { return canvas().mapToPixel(point.x(), point.y()); };
    std::vector<QRectF> markers;
    for (const Curve& curve : curves_) {
        const double radius = curve.marker == Curve::Marker::Target || curve.marker == Curve::Marker::Star ? 7 : 4;
        for (const QPointF& point : curve.points | std::views::take(isCurveShown(curve) ? curve.points.size() : 0)) {
            markers.emplace_back(mapPoint(point) - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius));
        }
    }
    const QRectF bounds = canvas().axisRect()->rect();
    std::vector<CurveAnnotation> annotations;
    for (const Curve& curve : curves_) {
        for (const auto& [point, text] : std::views::zip(curve.points, curve.annotations)) {
            if (text.isEmpty() || !isPlottable(x_, point.x()) || !isPlottable(y_, point.y()) ||
                !bounds.contains(mapPoint(point))) {
                continue;
            }
            const QSizeF size(measureFigureText(font(), text).width() + 4, fontMetrics().ascent());
            if (const auto box = findAnnotationBox(mapPoint(point), size, bounds, annotations, markers)) {
                annotations.push_back({text, *box, curve.color});
            }
        }
    }
    return annotations;
}

void CurvePlot::drawAnnotations(QPainter& painter) const {
    painter.setFont(font());
    for (const CurveAnnotation& annotation : layOutAnnotations()) {
        painter.setPen(annotation.color.resolve(canvas().colors()));
        drawFigureText(painter, annotation.box, Qt::AlignCenter, annotation.text);
    }
}

void CurvePlot::drawGuides(QPainter& painter) const {
    const QRectF axes = canvas().axisRect()->rect();
    painter.setFont(font());
    for (const PlotGuide& guide : guides_) {
        const bool horizontal = guide.orientation == Qt::Horizontal;
        if (!isPlottable(horizontal ? y_ : x_, guide.value) || (guide.isSelection && isExporting())) {
            continue;
        }
        const QPointF anchor =
            canvas().mapToPixel(horizontal ? viewX().high : guide.value, horizontal ? guide.value : viewY().high);
        painter.setPen(QPen(guide.color.resolve(canvas().colors()), 1.5, Qt::DotLine));
        painter.drawLine(anchor, horizontal ? QPointF(axes.left(), anchor.y()) : QPointF(anchor.x(), axes.bottom()));
        QRectF label(anchor + QPointF(4, 1), measureFigureText(font(), guide.label));
        if (label.right() > axes.right()) {
            label.moveRight(anchor.x() - 4);
        }
        if (horizontal && anchor.y() - label.height() > axes.top()) {
            label.moveBottom(anchor.y() - 1);
        }
        drawFigureText(painter, label, Qt::AlignLeft | Qt::AlignTop, guide.label);
    }
}

Plot::CsvWriter CurvePlot::makeCsvWriter() const {
    const bool hasIntervals = std::ranges::any_of(curves_, [](const Curve& curve) { return !curve.intervals.empty(); });
    // The last two of the six columns are the bounds of the interval.
    const auto formatRow = [&](const std::array<std::string, 6>& cells) {
        return formatCsvRow(std::span(cells).first(hasIntervals ? 6 : 4));
    };
    std::string text =
        formatRow({"Series", escapeCsvCell(x_.text()), escapeCsvCell(y_.text()), "Label", "Low", "High"});
    for (const Curve& curve : curves_) {
        for (const auto& [index, point] : std::views::enumerate(curve.points)) {
            const Extent interval = getCurveInterval(curve, index);
            text += formatRow({escapeCsvCell(curve.name), formatCsvNumber(point.x()), formatCsvNumber(point.y()),
                               escapeCsvCell(curve.pointLabels.value(index)), formatCsvNumber(interval.low),
                               formatCsvNumber(interval.high)});
        }
    }
    return makeTextWriter(std::move(text));
}

const QPointF* CurvePlot::cursorValue() const {
    const bool exists = cursorCurve_ >= 0 && cursorCurve_ < std::ssize(curves_) && cursorPoint_ >= 0 &&
                        cursorPoint_ < std::ssize(curves_[cursorCurve_].points);
    return exists ? &curves_[cursorCurve_].points[cursorPoint_] : nullptr;
}

void CurvePlot::paintOverlay(QPainter& painter) const {
    const QPointF* value = cursorValue();
    if (value && !readout().isEmpty() && isPlottable(x_, value->x()) && isPlottable(y_, value->y())) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().color(QPalette::Text), 1.5));
        painter.drawEllipse(canvas().mapToPixel(value->x(), value->y()), 7, 7);
    }
}

void CurvePlot::setCursorIndex(int curve, int point) {
    cursorCurve_ = curve;
    cursorPoint_ = point;
}

void CurvePlot::setCursorPoint(int curve, int point) {
    setCursorIndex(curve, point);
    QStringList parts;
    if (const QPointF* value = cursorValue()) {
        const auto formatCoordinate = [](const PlotAxis& axis, double at) {
            return axis.unit.isEmpty() ? axis.label + ' ' + formatQuantity(at, {}) : formatQuantity(at, axis.unit);
        };
        parts = {curves_[curve].name, curves_[curve].pointLabels.value(point), formatCoordinate(x_, value->x()),
                 formatCoordinate(y_, value->y())};
        if (const Extent interval = getCurveInterval(curves_[curve], point); std::isfinite(interval.size())) {
            parts.back() +=
                QString(" [%1, %2]").arg(formatQuantity(interval.low, {}), formatQuantity(interval.high, {}));
        }
        parts.removeAll(QString());
    }
    setReadout(parts.join(", "));
    update();
}

bool CurvePlot::onPointer(const PointerEvent& pointer) {
    double minDistance = selectsByX_ ? qInf() : 24; // pixels
    QPoint found(-1, -1);
    for (int curve = 0; curve < (selectsByX_ ? 1 : std::ssize(curves_)); ++curve) {
        for (int point = 0; point < std::ssize(curves_[curve].points); ++point) {
            const QPointF& value = curves_[curve].points[point];
            const QLineF offset(canvas().mapToPixel(value.x(), value.y()), pointer.pixel);
            const double distance = selectsByX_ ? std::abs(offset.dx()) : offset.length();
            if (distance < minDistance) {
                minDistance = distance;
                found = {curve, point};
            }
        }
    }
    setCursorPoint(found.x(), found.y());
    if (pointer.action == PointerEvent::Action::Click) {
        pickAtCursor();
    }
    return false;
}

void CurvePlot::moveCursor(QPoint steps, Qt::KeyboardModifiers /*modifiers*/) {
    const int count = static_cast<int>(curves_.size());
    int curve = cursorValue() ? (cursorCurve_ + steps.y() + count) % count : 0;
    while (curves_[curve].points.empty()) {
        curve = (curve + (steps.y() < 0 ? count - 1 : 1)) % count;
    }
    const int last = static_cast<int>(curves_[curve].points.size()) - 1;
    setCursorPoint(curve, cursorValue() ? std::clamp(cursorPoint_ + steps.x(), 0, last) : 0);
}

void CurvePlot::pickAtCursor() {
    if (cursorValue()) {
        Q_EMIT picked(cursorCurve_, cursorPoint_);
    }
}

} // namespace sunder
