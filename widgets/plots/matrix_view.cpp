#include "widgets/plots/matrix_view.h"

#include "widgets/plots/canvas.h"
#include "widgets/plots/heatmap_image.h"
#include "widgets/plots/plot_worker.h"

#include <algorithm>
#include <cmath>

namespace sunder {

struct MatrixView::Impl {
    explicit Impl(MatrixView& owner) : view(owner) {}

    MatrixView& view;
    HeatmapData heatmap;
    FrequencyScale scale = FrequencyScale::Linear;
    QActionGroup* scaleActions = nullptr;
    PlotWorker worker{[this](const QString& message) { showFailure(message); }};
    std::shared_ptr<HeatmapImage> lastRendered = std::make_shared<HeatmapImage>(); ///< accessed only by worker jobs
    HeatmapImage displayedImage;
    std::optional<HeatmapViewport> requestedViewport; ///< for the current heatmap data

    std::vector<QPointer<MatrixView>> linked;
    std::pair<Extent, Extent> lastPropagatedView; ///< keeps a resize from moving linked views
    bool isPropagationSuppressed = false;

    std::optional<double> playhead;
    std::optional<QPointF> cursor; ///< in plot coordinates
    bool cursorByKeyboard = false;
    PickMode pickMode = PickMode::None;
    QPoint pick{-1, -1};
    std::vector<ColumnMark> marks;
    bool isRangeMarkingEnabled = false;
    std::optional<double> markingStart;
    std::vector<TimeRange> ranges;
    ThemedColor rangeColor = getThemedColor(ColorRole::Noise);

    [[nodiscard]] AxisMapping rows() const {
        return {heatmap.rows, view.isEmpty() ? 1 : heatmap.values->rows(), scale};
    }

    [[nodiscard]] AxisMapping columns() const {
        return {heatmap.columns, view.isEmpty() ? 1 : heatmap.values->cols(), FrequencyScale::Linear};
    }

    [[nodiscard]] HeatmapViewport computeViewport(double pixelRatio) const {
        const QSize pixels = (view.canvas().axisRect()->size() * pixelRatio).expandedTo({1, 1});
        return {.x = view.viewX(), .y = view.viewY(), .pixels = pixels, .scale = scale};
    }

    void showColorBar(Extent range) const {
        view.canvas().setColorBar(heatmap.scale.map, {heatmap.scale.label, heatmap.scale.unit}, range);
    }

    void requestImage() {
        if (view.isEmpty() || !view.isVisible()) {
            return;
        }
        view.ensureLayout();
        const HeatmapViewport viewport = computeViewport(view.devicePixelRatioF());
        if (std::exchange(requestedViewport, viewport) == viewport) {
            return;
        }
        // Jobs pass the pyramids on through `lastRendered`, so that a zoom can reuse a pyramid that was still being
        // built when the zoom was requested.
        worker.start([this, data = heatmap, viewport, cache = lastRendered](const TaskContext& context) {
            *cache = renderHeatmap(data, viewport, *cache, context);
            return [this, image = *cache] { onImageRendered(image); };
        });
    }

    void onImageRendered(const HeatmapImage& image) {
        if (!view.isEmpty()) {
            displayedImage = image;
            showColorBar(displayedImage.colorRange);
            view.refresh();
            requestImage(); // the color bar's labels may have moved the axes
        }
        if (worker.isIdle()) {
            Q_EMIT view.drawn();
        }
    }

    void showFailure(const QString& message) {
        if (worker.isIdle()) { // otherwise a newer image is being rendered
            view.setHeatmap({});
            view.setHint(message);
            Q_EMIT view.drawn();
        }
    }

    void drawImage(QCPPainter& painter) {
        const Canvas& canvas = view.canvas();
        if (view.isExporting()) {
            painter.drawImage(canvas.axisRect()->rect(),
                              renderHeatmap(heatmap, computeViewport(view.getPixelRatio()), displayedImage).image);
            return;
        }
        requestImage(); // the window may have moved to a screen with another pixel ratio
        if (displayedImage.viewport == requestedViewport) {
            painter.drawImage(canvas.axisRect()->rect(), displayedImage.image);
        } else if (!displayedImage.image.isNull() && displayedImage.viewport.scale == scale) {
            painter.drawImage(canvas.mapToPixelRect(displayedImage.viewport.x, displayedImage.viewport.y),
                              displayedImage.image);
        }
    }

    void propagateToLinkedViews() const {
        for (const auto& other : linked) {
            if (!isPropagationSuppressed && other && !other->isEmpty()) {
                const bool sameAxis =
                    heatmap.rows.isFrequency && other->heatmap().rows.isFrequency && scale == other->frequencyScale();
                const QScopedValueRollback suppression(other->impl_->isPropagationSuppressed, true);
                other->setView(view.viewX(), sameAxis ? view.viewY() : other->viewY());
            }
        }
    }

    [[nodiscard]] QRect computePlayheadRect() const {
        if (!playhead || *playhead < view.viewX().low || *playhead > view.viewX().high) {
            return {};
        }
        return {view.mapToWidget(*playhead, 0).x() - 3, 0, 7, view.height()};
    }

    [[nodiscard]] QRectF computePickOutline(QPoint cell) const {
        return view.canvas().mapToPixelRect(
            pickMode == PickMode::Rows ? view.viewX() : columns().getCellExtent(cell.x()),
            pickMode == PickMode::Columns ? view.viewY() : rows().getCellExtent(cell.y()));
    }
};

MatrixView::MatrixView(const QString& title, QWidget* parent)
    : Plot(title, parent), impl_(std::make_unique<Impl>(*this)) {
    canvas().xAxis->grid()->setVisible(false);
    canvas().yAxis->grid()->setVisible(false);
    canvas().addDrawing("main", true, [this](QCPPainter& painter) { impl_->drawImage(painter); });
    canvas().addDrawing("axes", false, [this](QCPPainter& painter) { drawMarks(painter); });

    impl_->scaleActions = new QActionGroup(this);
    for (const auto& [scale, name] : {std::pair(FrequencyScale::Linear, tr("&Linear frequency axis")),
                                      std::pair(FrequencyScale::Log, tr("Lo&g frequency axis")),
                                      std::pair(FrequencyScale::Mel, tr("&Mel frequency axis"))}) {
        QAction* action = impl_->scaleActions->addAction(name);
        action->setCheckable(true);
        action->setChecked(scale == impl_->scale);
        connect(action, &QAction::triggered, this, [this, scale] { setFrequencyScale(scale); });
        addAction(action);
    }
}

MatrixView::~MatrixView() = default;

void MatrixView::setHeatmap(HeatmapData heatmap) {
    const HeatmapData previous = std::exchange(impl_->heatmap, std::move(heatmap));
    impl_->requestedViewport.reset();
    if (isEmpty()) {
        impl_->displayedImage = {};
        impl_->lastRendered = std::make_shared<HeatmapImage>();
        refresh();
        return;
    }
    const HeatmapData& current = impl_->heatmap;
    const bool sameAxes = previous.values && previous.values->rows() == current.values->rows() &&
                          previous.values->cols() == current.values->cols() && previous.rows == current.rows &&
                          previous.columns == current.columns;
    if (!sameAxes) {
        applyAxes();
    }
    impl_->requestImage();
}

void MatrixView::applyAxes() {
    const HeatmapData& heatmap = impl_->heatmap;
    const AxisMapping rows = impl_->rows();
    canvas().setUpAxis(*canvas().xAxis, {heatmap.columns.label, heatmap.columns.unit}, heatmap.columns.unit.isEmpty());
    canvas().setUpAxis(*canvas().yAxis, {heatmap.rows.label, heatmap.rows.unit}, heatmap.rows.unit.isEmpty());
    if (!rows.isLinear()) {
        canvas().yAxis->setTicker(QSharedPointer<RoundNumberTicker>::create(
            *canvas().yAxis, [rows](double hz) { return rows.valueToCoordinate(hz); },
            [rows](double coordinate) { return rows.coordinateToValue(coordinate); }));
    }
    impl_->scaleActions->setVisible(heatmap.rows.isFrequency);
    impl_->showColorBar(heatmap.scale.range.value_or(impl_->displayedImage.colorRange));
    impl_->cursor.reset();
    refresh();
    // A range change caused by new data is not a user zoom, so it is not propagated to linked views.
    const QScopedValueRollback suppression(impl_->isPropagationSuppressed, true);
    setLimits(impl_->columns().limits(), rows.limits());
}

const HeatmapData& MatrixView::heatmap() const {
    return impl_->heatmap;
}

bool MatrixView::isEmpty() const {
    return !impl_->heatmap.values || impl_->heatmap.values->size() == 0;
}

bool MatrixView::isDrawn() const {
    return isEmpty() || !isVisible() || (impl_->requestedViewport && impl_->worker.isIdle());
}

QPoint MatrixView::mapToWidget(double x, double y) const {
    return Plot::mapToWidget(x, impl_->rows().valueToCoordinate(y));
}

void MatrixView::setFrequencyScale(FrequencyScale scale) {
    if (std::exchange(impl_->scale, scale) == scale) {
        return;
    }
    impl_->scaleActions->actions()[static_cast<int>(scale)]->setChecked(true);
    if (!isEmpty()) {
        applyAxes();
        const QScopedValueRollback suppression(impl_->isPropagationSuppressed, true);
        setView(viewX(), impl_->rows().limits());
        impl_->requestImage();
    }
    for (const auto& other : impl_->linked) {
        if (other) {
            other->setFrequencyScale(scale);
        }
    }
    Q_EMIT frequencyScaleChanged(scale);
}

FrequencyScale MatrixView::frequencyScale() const {
    return impl_->scale;
}

void MatrixView::link(const std::vector<MatrixView*>& views) {
    for (MatrixView* view : views) {
        std::ranges::remove_copy(views, std::back_inserter(view->impl_->linked), view);
    }
}

void MatrixView::hideHorizontalLabels() {
    canvas().setSharesHorizontalAxis(true);
    setMinimumHeight(4 * fontMetrics().height());
    refresh();
}

void MatrixView::onViewChanged() {
    if (!isEmpty()) {
        impl_->requestImage();
        if (std::exchange(impl_->lastPropagatedView, {viewX(), viewY()}) != std::pair(viewX(), viewY())) {
            impl_->propagateToLinkedViews();
        }
    }
}

void MatrixView::prepareExport() {
    // An image of one pixel gives the color range, and the pyramids for the full image.
    const HeatmapImage probe = renderHeatmap(impl_->heatmap, impl_->computeViewport(0), impl_->displayedImage);
    impl_->displayedImage.pyramid = probe.pyramid;
    impl_->displayedImage.scalePyramid = probe.scalePyramid;
    impl_->showColorBar(probe.colorRange);
}

void MatrixView::setPlayhead(std::optional<double> seconds) {
    const bool showing = isVisible() && !isEmpty();
    const QRect previous = showing ? impl_->computePlayheadRect() : QRect();
    impl_->playhead = seconds;
    if (showing && previous != impl_->computePlayheadRect()) {
        update(previous);
        update(impl_->computePlayheadRect());
    }
}

void MatrixView::setPickMode(PickMode pickMode) {
    impl_->pickMode = pickMode;
    update();
}

void MatrixView::setPicked(int row, int column) {
    impl_->pick = {column, row};
    update();
}

void MatrixView::setColumnMarks(std::vector<ColumnMark> marks) {
    impl_->marks = std::move(marks);
    canvas().setHeadroom(impl_->marks.empty() ? 0 : 3 * fontMetrics().height() / 4);
    refresh();
    impl_->requestImage();
}

void MatrixView::setRangeMarking(bool enabled) {
    impl_->isRangeMarkingEnabled = enabled;
    impl_->markingStart.reset();
    setCursor(enabled ? Qt::IBeamCursor : Qt::ArrowCursor);
    update();
}

void MatrixView::setRanges(std::vector<TimeRange> ranges, const ThemedColor& color) {
    if (ranges != impl_->ranges || color != impl_->rangeColor) {
        impl_->ranges = std::move(ranges);
        impl_->rangeColor = color;
        refresh();
    }
}

void MatrixView::applyPalette(const QPalette& /*colors*/) {}

Plot::CsvWriter MatrixView::makeCsvWriter() const {
    return [heatmap = impl_->heatmap](AtomicFile& file, const TaskContext& context) {
        writeHeatmapCsv(heatmap, file, context);
    };
}

void MatrixView::drawMarks(QPainter& painter) const {
    const QRect axes = canvas().axisRect()->rect();
    painter.setFont(font());
    for (const ColumnMark& mark : impl_->marks) {
        const int x = qRound(canvas().xAxis->coordToPixel(impl_->columns().getCellCenter(mark.column)));
        if (x >= axes.left() && x <= axes.right()) {
            painter.setPen(mark.color.resolve(canvas().colors()));
            painter.drawText(QPoint(x - fontMetrics().horizontalAdvance(mark.symbol) / 2, axes.top() - 2), mark.symbol);
        }
    }
    if (isExporting()) {
        return;
    }
    // Use the variant for dark backgrounds, because the heatmap is dark in both themes.
    QColor tint = impl_->rangeColor.dark;
    painter.setPen(QPen(tint, 2));
    tint.setAlpha(70);
    painter.setBrush(tint);
    painter.setClipRect(axes);
    for (const TimeRange& range : impl_->ranges) {
        painter.drawRect(canvas().mapToPixelRect({range.startSeconds, range.endSeconds}, viewY()));
    }
}

void MatrixView::paintOverlay(QPainter& painter) const {
    const Impl& impl = *impl_;
    if (impl.pickMode != PickMode::None && impl.pick != QPoint(-1, -1)) {
        drawOutlinedPolyline(painter, impl.computePickOutline(impl.pick).adjusted(-2, 0, 1, -1));
    }
    if (impl.cursor && impl.markingStart) {
        const auto [from, to] = std::minmax({*impl.markingStart, impl.cursor->x()});
        painter.fillRect(canvas().mapToPixelRect({from, to}, viewY()), QColor(255, 255, 255, 90));
    }
    if (impl.cursor && impl.cursorByKeyboard && hasFocus()) {
        const QPointF position = canvas().mapToPixel(impl.cursor->x(), impl.cursor->y());
        drawOutlinedPolyline(painter, {position - QPointF(7, 0), position + QPointF(7, 0)});
        drawOutlinedPolyline(painter, {position - QPointF(0, 7), position + QPointF(0, 7)});
    }
    if (const QRect strip = impl.computePlayheadRect(); !strip.isNull()) {
        drawOutlinedPolyline(painter, {QPointF(strip.center().x(), 0), QPointF(strip.center().x(), height())});
    }
}

void MatrixView::setCursorAt(QPointF position) {
    impl_->cursor = position;
    const HeatmapData& heatmap = impl_->heatmap;
    const auto describe = [](const MatrixAxis& axis, const AxisMapping& mapping, int cell) {
        const double center = mapping.getCellCenter(cell);
        if (axis.unit.isEmpty()) {
            return axis.label + ' ' + formatQuantity(center, {});
        }
        return QString::number(center, 'f', axis.step < 1 ? 3 : 0) + ' ' + axis.unit;
    };
    const int column = impl_->columns().coordinateToCell(position.x());
    const int row = impl_->rows().coordinateToCell(position.y());
    const double value = toDisplayValue(heatmap.scale, (*heatmap.values)(row, column));
    setReadout(QString("%1, %2: %3")
                   .arg(describe(heatmap.columns, impl_->columns(), column), describe(heatmap.rows, impl_->rows(), row),
                        formatQuantity(value, heatmap.scale.unit)));
}

bool MatrixView::onPointer(const PointerEvent& pointer) {
    if (pointer.action == PointerEvent::Action::Hover && impl_->markingStart) {
        return false; // a range is being marked with the keyboard
    }
    if (std::exchange(impl_->cursorByKeyboard, false) || impl_->markingStart) {
        update();
    }
    setCursorAt(pointer.value);
    if (pointer.action == PointerEvent::Action::Press && impl_->isRangeMarkingEnabled) {
        impl_->markingStart = pointer.value.x();
    } else if (pointer.action == PointerEvent::Action::Release) {
        finishMarking();
    } else if (pointer.action == PointerEvent::Action::Click) {
        impl_->markingStart.reset();
        pickAtCursor();
    }
    return impl_->isRangeMarkingEnabled;
}

void MatrixView::moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) {
    const bool picks = impl_->pickMode != PickMode::None;
    // A step is one cell if picking is enabled, and otherwise at least 1% of the visible range.
    const auto move = [picks](const AxisMapping& mapping, Extent view, double from, int stepCount) {
        const int cell = mapping.coordinateToCell(from);
        const int targetCell = picks ? cell : mapping.coordinateToCell(from + stepCount * view.size() / 100);
        const Index next =
            std::clamp<Index>(targetCell == cell ? cell + stepCount : targetCell, 0, mapping.cellCount() - 1);
        return std::clamp(mapping.valueToCoordinate(mapping.getCellCenter(next)), view.low, view.high);
    };
    const QPointF from = impl_->cursor.value_or(QPointF(viewX().low, std::midpoint(viewY().low, viewY().high)));
    if (!impl_->isRangeMarkingEnabled || !modifiers.testFlag(Qt::ShiftModifier)) {
        impl_->markingStart.reset();
    } else if (!impl_->markingStart) {
        impl_->markingStart = from.x();
    }
    impl_->cursorByKeyboard = true;
    setCursorAt(
        {move(impl_->columns(), viewX(), from.x(), steps.x()), move(impl_->rows(), viewY(), from.y(), steps.y())});
}

void MatrixView::finishMarking() {
    const auto from = std::exchange(impl_->markingStart, std::nullopt);
    update();
    if (from && impl_->cursor && *from != impl_->cursor->x()) {
        const auto [start, end] = std::minmax({*from, impl_->cursor->x()});
        Q_EMIT rangeMarked({.startSeconds = start, .endSeconds = end});
    }
}

void MatrixView::pickAtCursor() {
    if (impl_->markingStart) {
        finishMarking();
        return;
    }
    if (!impl_->cursor) {
        moveCursor({}, {});
    }
    const QPointF position = *impl_->cursor;
    const QPoint cell(impl_->columns().coordinateToCell(position.x()), impl_->rows().coordinateToCell(position.y()));
    Q_EMIT clicked(position.x(), impl_->rows().coordinateToValue(position.y()));
    if (impl_->pickMode != PickMode::None) {
        setPicked(cell.y(), cell.x());
        Q_EMIT picked(cell.y(), cell.x());
    }
}

void MatrixView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && impl_->markingStart) {
        setRangeMarking(true);
        return;
    }
    if (event->key() == Qt::Key_Delete && impl_->isRangeMarkingEnabled && impl_->cursor) {
        const auto found = std::ranges::find_if(impl_->ranges, [x = impl_->cursor->x()](const TimeRange& range) {
            return range.startSeconds <= x && x <= range.endSeconds;
        });
        if (found != impl_->ranges.end()) {
            Q_EMIT rangeRemovalRequested(static_cast<int>(found - impl_->ranges.begin()));
            return;
        }
    }
    Plot::keyPressEvent(event);
}

} // namespace sunder
