#include "widgets/plots/plot.h"

#include "widgets/plots/canvas.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

constexpr double minimumZoomFraction = 1e-5;
constexpr double zoomStep = 1.5;

Extent getAxisExtent(const QCPAxis& axis) {
    return {axis.range().lower, axis.range().upper};
}

/// Returns `requested`, shifted and resized to lie within `limits`.
Extent clampExtent(Extent requested, Extent limits, const QCPAxis& axis) {
    const bool logarithmic = axis.scaleType() == QCPAxis::stLogarithmic;
    if (logarithmic && requested.low <= 0) {
        return limits;
    }
    const auto toLinear = [&](Extent e) { return logarithmic ? Extent{std::log(e.low), std::log(e.high)} : e; };
    const Extent linearLimits = toLinear(limits);
    const double size = std::max(toLinear(requested).size(), minimumZoomFraction * linearLimits.size());
    if (size >= 0.9999 * linearLimits.size()) {
        return limits;
    }
    const double low = std::clamp(toLinear(requested).low, linearLimits.low, linearLimits.high - size);
    return logarithmic ? Extent{std::exp(low), std::exp(low + size)} : Extent{low, low + size};
}

QPoint getArrowSteps(int key) {
    return {(key == Qt::Key_Right) - (key == Qt::Key_Left), (key == Qt::Key_Up) - (key == Qt::Key_Down)};
}

bool isExportKey(const QKeyEvent& event) {
    return event.key() == Qt::Key_E && event.modifiers() == (Qt::ControlModifier | Qt::ShiftModifier);
}

bool isPlotKey(const QKeyEvent& event) {
    const int key = event.key();
    return !event.modifiers().testFlag(Qt::AltModifier) &&
           (isExportKey(event) || !getArrowSteps(key).isNull() || key == Qt::Key_Plus || key == Qt::Key_Equal ||
            key == Qt::Key_Minus || key == Qt::Key_Home || key == Qt::Key_Return || key == Qt::Key_Enter);
}

} // namespace

QString PlotAxis::text() const {
    return unit.isEmpty() || label.isEmpty() ? label + unit : QString("%1 (%2)").arg(label, unit);
}

Plot::Plot(const QString& title, QWidget* parent) : QWidget(parent), canvas_(new Canvas(this)) {
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setTitle(title);
    canvas_->setStyle(palette(), font());
    canvas_->xAxis->setRange(limitsX_.low, limitsX_.high);
    canvas_->yAxis->setRange(limitsY_.low, limitsY_.high);
}

void Plot::setTitle(const QString& title) {
    title_ = title;
    setAccessibleName(title);
    update(0, 0, width(), headerHeight());
    Q_EMIT changed();
}

void Plot::setHint(const QString& hint) {
    hint_ = hint;
    update();
}

bool Plot::areAllDrawn(const QWidget& root) {
    const auto* self = qobject_cast<const Plot*>(&root);
    return (!self || self->isDrawn()) && std::ranges::all_of(root.findChildren<Plot*>(), &Plot::isDrawn);
}

void Plot::resetZoom() {
    setView(limitsX_, limitsY_);
}

QPoint Plot::mapToWidget(double x, double y) const {
    ensureLayout();
    const QPointF pixel = canvas_->mapToPixel(x, y);
    return {qFloor(pixel.x()), qFloor(pixel.y() + 1)};
}

QSize Plot::sizeHint() const {
    return {420, 240};
}

QSize Plot::minimumSizeHint() const {
    return {180, 110};
}

void Plot::ensureLayout() const {
    const QRect area = rect().adjusted(1, headerHeight(), -1, -1);
    if (!isExporting() && (!isLayoutValid_ || canvas_->viewport() != area)) {
        canvas_->applyLayout(area);
        isLayoutValid_ = true;
    }
}

void Plot::setLimits(Extent x, Extent y) {
    const Extent requestedX = viewX() == limitsX_ ? x : viewX();
    const Extent requestedY = viewY() == limitsY_ ? y : viewY();
    limitsX_ = x;
    limitsY_ = y;
    setView(requestedX, requestedY);
    // QCPAxis may adjust a range that it cannot display. Store the adjusted range, because the next call compares the
    // view with these limits.
    limitsX_ = requestedX == x ? viewX() : x;
    limitsY_ = requestedY == y ? viewY() : y;
}

void Plot::setView(Extent x, Extent y) {
    x = clampExtent(x, limitsX_, *canvas_->xAxis);
    y = clampExtent(y, limitsY_, *canvas_->yAxis);
    if (x == viewX() && y == viewY()) {
        return;
    }
    canvas_->xAxis->setRange(x.low, x.high);
    canvas_->yAxis->setRange(y.low, y.high);
    refresh();
    onViewChanged();
}

Extent Plot::viewX() const {
    return getAxisExtent(*canvas_->xAxis);
}

Extent Plot::viewY() const {
    return getAxisExtent(*canvas_->yAxis);
}

void Plot::setReadout(const QString& text) {
    if (text != readout_) {
        readout_ = text;
        if (hasFocus()) {
            setAccessibleDescription(text);
        }
        update(0, 0, width(), headerHeight());
    }
}

void Plot::refresh() {
    isLayoutValid_ = false;
    isPixmapStale_ = true;
    update();
    Q_EMIT changed();
}

void Plot::applyStyle(const QPalette& colors) {
    canvas_->setStyle(colors, font());
    applyPalette(colors);
    refresh();
}

bool Plot::event(QEvent* event) {
    switch (event->type()) {
    case QEvent::PaletteChange:
    case QEvent::FontChange:
        applyStyle(palette());
        [[fallthrough]];
    case QEvent::Resize:
    case QEvent::Show:
        refresh();
        onViewChanged();
        break;
    case QEvent::ShortcutOverride:
        event->setAccepted(!isEmpty() && isPlotKey(*static_cast<QKeyEvent*>(event)));
        break;
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
        handleMouse(*static_cast<QMouseEvent*>(event));
        return true;
    case QEvent::MouseButtonDblClick:
        resetZoom();
        return true;
    case QEvent::Leave:
        setReadout({});
        break;
    case QEvent::Wheel:
        if (const auto& wheel = *static_cast<QWheelEvent*>(event); !isEmpty()) {
            const bool vertical = wheel.modifiers().testFlag(Qt::ControlModifier);
            zoom(vertical ? Qt::Vertical : Qt::Horizontal, std::pow(zoomStep, -wheel.angleDelta().y() / 120.0),
                 wheel.position());
            pan({wheel.angleDelta().x() / 2.0, 0});
            return true;
        }
        break;
    default:
        break;
    }
    return QWidget::event(event);
}

void Plot::handleMouse(const QMouseEvent& event) {
    if (isEmpty()) {
        return;
    }
    ensureLayout();
    const QPointF pixel = event.position();
    const bool inside = canvas_->axisRect()->rect().adjusted(-2, -2, 2, 2).contains(pixel.toPoint());
    const auto sendPointerEvent = [&](PointerEvent::Action action) {
        const QPointF value(std::clamp(canvas_->xAxis->pixelToCoord(pixel.x() + 0.5), viewX().low, viewX().high),
                            std::clamp(canvas_->yAxis->pixelToCoord(pixel.y() - 0.5), viewY().low, viewY().high));
        return onPointer({.action = action, .value = value, .pixel = pixel, .modifiers = event.modifiers()});
    };
    if (event.type() != QEvent::MouseMove && event.button() != Qt::LeftButton) {
        return;
    }
    if (event.type() == QEvent::MouseButtonPress) {
        pressed_ = inside;
        dragging_ = false;
        lastPixel_ = pixel;
        dragClaimed_ = inside && sendPointerEvent(PointerEvent::Action::Press);
    } else if (event.type() == QEvent::MouseButtonRelease) {
        dragging_ |= (pixel - lastPixel_).manhattanLength() > 4;
        if (std::exchange(pressed_, false)) {
            sendPointerEvent(dragging_ ? PointerEvent::Action::Release : PointerEvent::Action::Click);
        }
    } else if (pressed_) {
        dragging_ |= (pixel - lastPixel_).manhattanLength() > 4;
        if (dragging_ && dragClaimed_) {
            sendPointerEvent(PointerEvent::Action::Drag);
        } else if (dragging_) {
            pan(pixel - std::exchange(lastPixel_, pixel));
        }
    } else if (inside) {
        sendPointerEvent(PointerEvent::Action::Hover);
    } else {
        setReadout({});
    }
}

void Plot::zoom(Qt::Orientation orientation, double factor, QPointF pixel) {
    ensureLayout();
    const bool horizontal = orientation == Qt::Horizontal;
    const QCPAxis& axis = horizontal ? *canvas_->xAxis : *canvas_->yAxis;
    const double center = horizontal ? pixel.x() : pixel.y();
    const auto scaleCoordinate = [&](double coordinate) {
        return axis.pixelToCoord(center + factor * (axis.coordToPixel(coordinate) - center));
    };
    const Extent zoomed{scaleCoordinate(axis.range().lower), scaleCoordinate(axis.range().upper)};
    setView(horizontal ? zoomed : viewX(), horizontal ? viewY() : zoomed);
}

void Plot::pan(QPointF pixels) {
    ensureLayout();
    const auto shiftRange = [](const QCPAxis& axis, double offsetPixels) {
        const auto move = [&](double coordinate) {
            return offsetPixels == 0 ? coordinate : axis.pixelToCoord(axis.coordToPixel(coordinate) - offsetPixels);
        };
        return Extent{move(axis.range().lower), move(axis.range().upper)};
    };
    setView(shiftRange(*canvas_->xAxis, pixels.x()), shiftRange(*canvas_->yAxis, pixels.y()));
}

void Plot::keyPressEvent(QKeyEvent* event) {
    if (isEmpty() || !isPlotKey(*event)) {
        QWidget::keyPressEvent(event);
        return;
    }
    ensureLayout();
    const int key = event->key();
    const bool control = event->modifiers().testFlag(Qt::ControlModifier);
    const QRectF axes = canvas_->axisRect()->rect();
    if (const QPoint steps = getArrowSteps(key); !steps.isNull() && control) {
        pan({-steps.x() * axes.width() / 5, steps.y() * axes.height() / 5});
    } else if (!steps.isNull()) {
        moveCursor(steps, event->modifiers());
        update();
    } else if (isExportKey(*event)) {
        showExportDialog();
    } else if (key == Qt::Key_Home) {
        resetZoom();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        pickAtCursor();
    } else {
        zoom(control ? Qt::Vertical : Qt::Horizontal, key == Qt::Key_Minus ? zoomStep : 1 / zoomStep, axes.center());
    }
}

void Plot::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Show &everything\tHome"), this, &Plot::resetZoom)->setEnabled(!isEmpty());
    menu->addAction(tr("E&xport picture or data…\tCtrl+Shift+E"), this, &Plot::showExportDialog)
        ->setEnabled(!isEmpty());
    menu->addSeparator();
    menu->addActions(actions());
    menu->popup(event->globalPos());
}

int Plot::headerHeight() const {
    return fontMetrics().height() + 7;
}

void Plot::paintHeader(QPainter& painter) const {
    const QString readout = isEmpty() ? QString() : readout_;
    QFont bold = font();
    bold.setBold(true);
    const QRect line(8, 3, width() - 16, headerHeight() - 3);
    const int readoutWidth = readout.isEmpty() ? 0 : fontMetrics().horizontalAdvance(readout) + 12;
    painter.setPen(canvas_->colors().color(QPalette::Text));
    painter.setFont(bold);
    painter.drawText(line, Qt::AlignVCenter,
                     QFontMetrics(bold).elidedText(title_, Qt::ElideRight, line.width() - readoutWidth));
    painter.setFont(font());
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight,
                     fontMetrics().elidedText(readout, Qt::ElideLeft, line.width()));
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    const QColor background = palette().color(QPalette::Active, QPalette::Base);
    const double ratio = devicePixelRatioF();
    if (!isEmpty() && (isPixmapStale_ || cachedPixmap_.size() != size() * ratio)) {
        if (cachedPixmap_.size() != size() * ratio) {
            cachedPixmap_ = QPixmap(size() * ratio);
            cachedPixmap_.setDevicePixelRatio(ratio);
            canvas_->setBufferDevicePixelRatio(ratio);
        }
        cachedPixmap_.fill(background);
        ensureLayout();
        QCPPainter painter(&cachedPixmap_);
        canvas_->paint(painter);
        isPixmapStale_ = false;
    }
    QPainter painter(this);
    if (isEmpty()) {
        painter.fillRect(rect(), background);
        painter.setPen(palette().color(QPalette::PlaceholderText));
        painter.drawText(rect().adjusted(16, headerHeight(), -16, -8), Qt::AlignCenter | Qt::TextWordWrap, hint_);
    } else {
        painter.drawPixmap(0, 0, cachedPixmap_);
        painter.save();
        painter.setClipRect(canvas_->axisRect()->rect());
        paintOverlay(painter);
        painter.restore();
    }
    paintHeader(painter);
    const int border = hasFocus() ? 2 : 1;
    painter.setPen(QPen(palette().color(hasFocus() ? QPalette::Highlight : QPalette::Mid), 2 * border));
    painter.drawRect(QRectF(rect()));
}

} // namespace sunder
