#include "widgets/plots/cone_plot.h"

#include "core/io/escaping.h"
#include "widgets/plots/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

/// Plot coordinates of the three unit vectors. The view is oblique, so that the apex of a cone is visible.
constexpr std::array simplexCorners{QPointF(0.98, 0.08), QPointF(0.82, 0.97), QPointF(0.2, 0.66)};

/// Lower bound of a basis component: multiplicative updates cannot change a zero.
constexpr float minimumBasisComponent = 0.005F;

QPointF projectPoint(const Vector& point) {
    if (point.size() == 2) {
        return {point[0], point[1]};
    }
    return (simplexCorners[0] * point[0] + simplexCorners[1] * point[1] + simplexCorners[2] * point[2]) / point.sum();
}

QPointF projectBasis(const Vector& basis) {
    return projectPoint(basis / basis.norm());
}

Vector unprojectDirection(QPointF position, bool isThreeDimensional) {
    if (isThreeDimensional) {
        const QPointF a = simplexCorners[0] - simplexCorners[2];
        const QPointF b = simplexCorners[1] - simplexCorners[2];
        position = QTransform(a.x(), a.y(), b.x(), b.y(), simplexCorners[2].x(), simplexCorners[2].y())
                       .inverted()
                       .map(position);
    }
    const auto [x, y] = std::pair(static_cast<float>(position.x()), static_cast<float>(position.y()));
    const Vector direction = isThreeDimensional ? Vector{{x, y, 1 - x - y}} : Vector{{x, y}};
    return direction.cwiseMax(minimumBasisComponent).normalized();
}

QString getBandName(Index axis, Index dimensions) {
    return std::array{ConePlot::tr("Low band"), ConePlot::tr("Middle band"),
                      ConePlot::tr("High band")}[dimensions == 2 ? 2 * axis : axis];
}

} // namespace

ConePlot::ConePlot(const QString& title, QWidget* parent) : Plot(title, parent) {
    canvas().addDrawing("main", true, [this](QCPPainter& painter) {
        painter.setRenderHint(QPainter::Antialiasing);
        if (isThreeDimensional()) {
            drawSimplexAxes(painter);
        }
        std::ranges::for_each(cones_, [&](const Cone& cone) { drawCone(painter, cone); });
        std::ranges::for_each(cones_, [&](const Cone& cone) { drawPoints(painter, cone); });
    });
    setLimits({-0.02, 1.1}, {-0.03, 1.08});
}

void ConePlot::setCones(std::vector<Cone> cones, bool movable) {
    // During a drag keep the dragged bases, so that the result of an earlier move does not reset the handle.
    dragging_ = dragging_ && !cones.empty() && cones[0].bases.rows() == cones_[0].bases.rows() &&
                cones[0].bases.cols() == cones_[0].bases.cols();
    if (dragging_) {
        cones[0].bases = cones_[0].bases;
    }
    cones_ = std::move(cones);
    movable_ = movable;
    if (!isEmpty()) {
        selectedBasis_ = std::min(selectedBasis_, static_cast<int>(cones_[0].bases.cols()) - 1);
        for (const auto& [axis, index] : {std::pair(canvas().xAxis, 0), {canvas().yAxis, 1}}) {
            canvas().setUpAxis(*axis, {isThreeDimensional() ? QString() : getBandName(index, 2)});
            axis->setVisible(!isThreeDimensional());
        }
    }
    applyPalette(palette());
    refresh();
}

QPoint ConePlot::getHandlePosition(const Vector& direction) const {
    const QPointF position = projectBasis(direction);
    return mapToWidget(position.x(), position.y());
}

QPointF ConePlot::mapToPixel(QPointF position) const {
    return canvas().mapToPixel(position.x(), position.y());
}

void ConePlot::applyPalette(const QPalette& colors) {
    std::vector<LegendEntry> legend;
    const auto add = [&](const QString& name, const QColor& color, bool filled) {
        legend.push_back({name, [=](QCPPainter& painter, const QRectF& box) {
                              painter.setPen(QPen(color, 1.5));
                              painter.setBrush(filled ? QBrush(color) : Qt::NoBrush);
                              painter.drawEllipse(box.center() + QPointF(5, 0), 3.5, 3.5);
                          }});
    };
    for (const Cone& cone : cones_) {
        add(cone.name, cone.color.resolve(colors), true);
    }
    add(cones_.size() > 1 ? tr("Outside its own cone") : tr("Out of reach"), colors.color(QPalette::Text), false);
    canvas().setLegend(std::move(legend));
}

void ConePlot::drawSimplexAxes(QPainter& painter) const {
    const QColor axisColor = canvas().colors().color(QPalette::PlaceholderText);
    painter.setFont(font());
    for (int axis = 0; axis < 3; ++axis) {
        const QPointF corner = mapToPixel(simplexCorners[axis]);
        painter.setPen(QPen(axisColor, 1, Qt::DotLine));
        painter.drawLine(corner, mapToPixel(simplexCorners[(axis + 1) % 3]));
        painter.setPen(QPen(axisColor, 1));
        painter.drawLine(mapToPixel({}), corner);
        painter.setPen(canvas().colors().color(QPalette::Text));
        const QString name = getBandName(axis, 3);
        const double shift = fontMetrics().horizontalAdvance(name) * (axis == 2 ? 1 : 0.5);
        QRectF label(corner + QPointF(-shift, axis == 0 ? 3 : -3 - fontMetrics().height()),
                     fontMetrics().size(0, name));
        if (isExporting()) { // a small panel would clip the label
            const QRectF axes = canvas().axisRect()->rect();
            label.moveTo(std::max(axes.left(), std::min(label.left(), axes.right() - label.width())),
                         std::max(axes.top(), std::min(label.top(), axes.bottom() - label.height())));
        }
        painter.drawText(label, Qt::TextDontClip, name);
    }
}

void ConePlot::drawCone(QPainter& painter, const Cone& cone) const {
    QPolygonF tips;
    for (const auto basis : cone.bases.colwise()) {
        tips << mapToPixel(projectBasis(basis));
    }
    const QPointF origin = mapToPixel({});
    const double rayScale = isThreeDimensional() ? 1 : 20;
    QPolygonF sides;
    QPolygonF section;
    for (qsizetype a = 0; a < tips.size(); ++a) {
        for (qsizetype b = 0; b < a; ++b) {
            sides =
                sides.united({origin, origin + rayScale * (tips[a] - origin), origin + rayScale * (tips[b] - origin)});
            for (qsizetype c = 0; isThreeDimensional() && c < b; ++c) {
                section = section.united({tips[a], tips[b], tips[c]});
            }
        }
    }
    const QColor color = cone.color.resolve(canvas().colors());
    QColor fillColor = color;
    fillColor.setAlpha(isThreeDimensional() ? 18 : 45);
    painter.setPen(Qt::NoPen);
    painter.setBrush(fillColor);
    painter.drawPolygon(sides);
    fillColor.setAlpha(55);
    painter.setBrush(fillColor);
    painter.setPen(QPen(color, 1.5));
    painter.drawPolygon(isThreeDimensional() && tips.size() == 2 ? tips : section);
    for (const QPointF& tip : tips) {
        painter.setPen(QPen(color, isThreeDimensional() ? 1 : 2));
        painter.drawLine(origin, tip);
        const double radius = movable_ && !isExporting() ? 7 : 3;
        painter.fillRect(QRectF(tip - QPointF(radius, radius), QSizeF(2 * radius, 2 * radius)), color);
    }
}

void ConePlot::drawPoints(QPainter& painter, const Cone& cone) const {
    const QColor color = cone.color.resolve(canvas().colors());
    for (Index point = 0; point < cone.points.cols(); ++point) {
        const QPointF position = mapToPixel(projectPoint(cone.points.col(point)));
        if (!cone.isInside[point] && cone.nearest.size() > 0) {
            painter.setPen(QPen(getThemedColor(ColorRole::Error).resolve(canvas().colors()), 1));
            painter.drawLine(position, mapToPixel(projectPoint(cone.nearest.col(point))));
        }
        painter.setPen(QPen(color, 1.5));
        painter.setBrush(cone.isInside[point] ? color : canvas().colors().color(QPalette::Base));
        painter.drawEllipse(position, 3.5, 3.5);
    }
}

void ConePlot::paintOverlay(QPainter& painter) const {
    if (movable_ && hasFocus()) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().color(QPalette::Text), 1.5));
        painter.drawEllipse(mapToPixel(projectBasis(cones_[0].bases.col(selectedBasis_))), 13, 13);
    }
}

Plot::CsvWriter ConePlot::makeCsvWriter() const {
    const Index dimensions = cones_[0].points.rows();
    std::vector header{escapeCsv("Cone"), escapeCsv("Kind")};
    for (Index axis = 0; axis < dimensions; ++axis) {
        header.push_back(escapeCsvCell(getBandName(axis, dimensions)));
    }
    std::string text = formatCsvRow(header);
    for (const Cone& cone : cones_) {
        for (const auto& [kind, columns] : {std::pair("basis", &cone.bases), {"point", &cone.points}}) {
            for (const auto column : columns->colwise()) {
                std::vector cells{escapeCsvCell(cone.name), escapeCsv(kind)};
                std::ranges::transform(column, std::back_inserter(cells), formatCsvNumber);
                text += formatCsvRow(cells);
            }
        }
    }
    return makeTextWriter(std::move(text));
}

void ConePlot::describeSelectedBasis() {
    QStringList components;
    for (const float component : cones_[0].bases.col(selectedBasis_)) {
        components << QString::number(component, 'f', 2);
    }
    setReadout(tr("Basis %1: %2").arg(selectedBasis_ + 1).arg(components.join(", ")));
    update();
}

void ConePlot::moveSelectedBasis(QPointF position) {
    cones_[0].bases.col(selectedBasis_) = unprojectDirection(position, isThreeDimensional());
    describeSelectedBasis();
    refresh();
    Q_EMIT basesMoved(cones_[0].bases);
}

bool ConePlot::onPointer(const PointerEvent& pointer) {
    if (!movable_) {
        return false;
    }
    if (dragging_) {
        dragging_ = pointer.action == PointerEvent::Action::Drag;
        if (dragging_ || pointer.action == PointerEvent::Action::Release) {
            moveSelectedBasis(pointer.value);
        }
        return true;
    }
    const auto distanceTo = [&](int basis) {
        return QLineF(mapToPixel(projectBasis(cones_[0].bases.col(basis))), pointer.pixel).length();
    };
    const int nearest = std::ranges::min(std::views::iota(0, static_cast<int>(cones_[0].bases.cols())), {}, distanceTo);
    const bool isNearHandle = distanceTo(nearest) < 24;
    setCursor(isNearHandle ? Qt::OpenHandCursor : Qt::ArrowCursor);
    dragging_ = isNearHandle && pointer.action == PointerEvent::Action::Press;
    selectedBasis_ = dragging_ ? nearest : selectedBasis_;
    return dragging_;
}

void ConePlot::moveCursor(QPoint steps, Qt::KeyboardModifiers /*modifiers*/) {
    if (movable_) {
        moveSelectedBasis(projectBasis(cones_[0].bases.col(selectedBasis_)) +
                          QPointF(steps) * (isThreeDimensional() ? 0.015 : 0.04));
    }
}

void ConePlot::pickAtCursor() {
    selectedBasis_ = (selectedBasis_ + 1) % static_cast<int>(cones_[0].bases.cols());
    describeSelectedBasis();
}

} // namespace sunder
