#include "widgets/plots/waveform_plot.h"

#include "core/io/escaping.h"
#include "widgets/plots/canvas.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace sunder {

std::vector<Extent> computeWaveformEnvelope(const Signal& samples, Extent sampleRange, int columnCount) {
    const Index lastIndex = samples.size() - 1;
    const auto getEdgePosition = [&](int column) {
        return std::clamp(sampleRange.low + sampleRange.size() * column / columnCount, 0.0,
                          static_cast<double>(lastIndex));
    };
    const auto interpolate = [&](double position) {
        const auto index = static_cast<Index>(position);
        return std::lerp(static_cast<double>(samples[index]),
                         static_cast<double>(samples[std::min(index + 1, lastIndex)]), position - std::floor(position));
    };
    std::vector<Extent> envelope(columnCount);
    for (int column = 0; column < columnCount; ++column) {
        const double start = getEdgePosition(column);
        const double end = getEdgePosition(column + 1);
        auto [low, high] = std::minmax({interpolate(start), interpolate(end)});
        const auto firstIndex = static_cast<Index>(std::ceil(start));
        if (const Index count = static_cast<Index>(end) - firstIndex + 1; count > 0) {
            low = std::min<double>(low, samples.segment(firstIndex, count).minCoeff());
            high = std::max<double>(high, samples.segment(firstIndex, count).maxCoeff());
        }
        envelope[column] = {low, high};
    }
    return envelope;
}

WaveformPlot::WaveformPlot(const QString& title, QWidget* parent) : Plot(title, parent) {
    canvas().yAxis->grid()->setVisible(false);
    canvas().addDrawing("main", true, [this](QCPPainter& painter) { drawWaveforms(painter); });
}

void WaveformPlot::setWaveforms(std::vector<Waveform> waveforms, int rateHz, double startSeconds) {
    waveforms_ = std::move(waveforms);
    rateHz_ = rateHz;
    startSeconds_ = startSeconds;
    if (!isEmpty()) {
        double peak = 1e-6; // gives silence a range
        for (const Waveform& waveform : waveforms_) {
            peak = std::max<double>(peak, waveform.samples->cwiseAbs().maxCoeff());
        }
        const QScopedValueRollback suppression(isZoomSignalSuppressed_, true);
        setLimits(getTimeLimits(), {-1.05 * peak, 1.05 * peak});
    }
    refresh();
}

bool WaveformPlot::isEmpty() const {
    return waveforms_.empty() || waveforms_.front().samples->size() == 0;
}

Extent WaveformPlot::getTimeLimits() const {
    return {startSeconds_, startSeconds_ + static_cast<double>(waveforms_.front().samples->size()) / rateHz_};
}

void WaveformPlot::setVisibleSeconds(Extent seconds) {
    const QScopedValueRollback suppression(isZoomSignalSuppressed_, true);
    setView(seconds, viewY());
}

void WaveformPlot::onViewChanged() {
    if (std::exchange(lastVisibleSeconds_, viewX()) != viewX() && !isZoomSignalSuppressed_ && !isEmpty()) {
        Q_EMIT zoomed(viewX() == getTimeLimits() ? std::nullopt : std::optional(viewX()));
    }
}

void WaveformPlot::setPlayhead(std::optional<double> seconds) {
    if (std::exchange(playheadSeconds_, seconds) != seconds) {
        update();
    }
}

void WaveformPlot::drawWaveforms(QPainter& painter) const {
    if (isEmpty()) {
        return;
    }
    const QRectF axes = canvas().axisRect()->rect();
    const int columnCount = std::max(1, qRound(axes.width() * getPixelRatio()));
    const double columnWidth = axes.width() / columnCount;
    const Extent sampleRange{(viewX().low - startSeconds_) * rateHz_, (viewX().high - startSeconds_) * rateHz_};
    const auto mapToPixelY = [&](double value) {
        // A high vertical zoom would overflow the rasterizer's coordinates.
        return std::clamp(canvas().yAxis->coordToPixel(value) + 1, axes.top() - 2, axes.bottom() + 2);
    };
    // Filling is much faster than stroking a jagged line, so a half pixel on each side stands in for the pen.
    painter.setPen(Qt::NoPen);
    for (const Waveform& waveform : waveforms_) {
        QPolygonF outline(2 * qsizetype{columnCount});
        for (int column = 0;
             const Extent& range : computeWaveformEnvelope(*waveform.samples, sampleRange, columnCount)) {
            const double x = axes.left() + (column + 0.5) * columnWidth;
            outline[column] = {x, mapToPixelY(range.high) - 0.5};
            outline[outline.size() - 1 - column] = {x, mapToPixelY(range.low) + 0.5};
            ++column;
        }
        painter.setBrush(waveform.color.resolve(canvas().colors()));
        painter.drawPolygon(outline);
    }
}

void WaveformPlot::prepareExport() {
    canvas().xAxis->setLabel(PlotAxis{tr("Time"), "s"}.text());
    canvas().yAxis->setLabel(tr("Amplitude"));
    std::vector<LegendEntry> legend;
    legend.reserve(waveforms_.size());
    for (const Waveform& waveform : waveforms_) {
        legend.push_back({waveform.name, [this, color = waveform.color](QCPPainter& painter, const QRectF& area) {
                              const double inset = area.height() / 4;
                              painter.fillRect(area.adjusted(0, inset, 0, -inset), color.resolve(canvas().colors()));
                          }});
    }
    canvas().setLegend(std::move(legend));
}

void WaveformPlot::applyPalette(const QPalette& /*colors*/) {
    // An export ends by applying the screen's palette, so this reverts prepareExport().
    if (!isExporting()) {
        canvas().xAxis->setLabel({});
        canvas().yAxis->setLabel({});
        canvas().setLegend({});
    }
}

Plot::CsvWriter WaveformPlot::makeCsvWriter() const {
    return [waveforms = waveforms_, rateHz = rateHz_, startSeconds = startSeconds_](AtomicFile& file,
                                                                                    const TaskContext& context) {
        std::vector<std::string> cells{"Time (s)"};
        for (const Waveform& waveform : waveforms) {
            cells.push_back(escapeCsvCell(waveform.name));
        }
        std::string buffer = formatCsvRow(cells);
        for (Index index = 0; index < waveforms.front().samples->size(); ++index) {
            cells[0] = std::format("{:.7f}", startSeconds + static_cast<double>(index) / rateHz);
            for (std::size_t column = 0; column < waveforms.size(); ++column) {
                cells[column + 1] = formatCsvNumber((*waveforms[column].samples)[index]);
            }
            buffer += formatCsvRow(cells);
            if (buffer.size() > 65536) {
                context.throwIfCancelled();
                file.write(std::exchange(buffer, {}));
            }
        }
        file.write(buffer);
    };
}

void WaveformPlot::paintOverlay(QPainter& painter) const {
    const auto drawMarker = [&](std::optional<double> seconds, const QColor& color) {
        if (seconds && *seconds >= viewX().low && *seconds <= viewX().high) {
            const double x = std::floor(canvas().xAxis->coordToPixel(*seconds));
            drawOutlinedPolyline(painter, {QPointF(x, 0), QPointF(x, height())}, color);
        }
    };
    drawMarker(hasFocus() ? keyboardCursorSeconds_ : std::nullopt, palette().color(QPalette::Highlight));
    drawMarker(playheadSeconds_, Qt::white);
}

void WaveformPlot::showReadoutAt(double seconds) {
    const Index index =
        std::clamp<Index>(std::llround((seconds - startSeconds_) * rateHz_), 0, waveforms_.front().samples->size() - 1);
    QStringList values;
    for (const Waveform& waveform : waveforms_) {
        values << waveform.name + ' ' + QString::number((*waveform.samples)[index], 'f', 3);
    }
    setReadout(QString("%1 s: %2").arg(QString::number(seconds, 'f', 3), values.join(", ")));
}

bool WaveformPlot::onPointer(const PointerEvent& pointer) {
    if (std::exchange(keyboardCursorSeconds_, std::nullopt)) {
        update();
    }
    showReadoutAt(pointer.value.x());
    if (pointer.action == PointerEvent::Action::Click) {
        Q_EMIT clicked(pointer.value.x());
    }
    return false;
}

void WaveformPlot::moveCursor(QPoint steps, Qt::KeyboardModifiers /*modifiers*/) {
    const double seconds = keyboardCursorSeconds_.value_or(viewX().low) + steps.x() * viewX().size() / 100;
    keyboardCursorSeconds_ = std::clamp(seconds, viewX().low, viewX().high);
    showReadoutAt(*keyboardCursorSeconds_);
}

void WaveformPlot::pickAtCursor() {
    Q_EMIT clicked(keyboardCursorSeconds_.value_or(viewX().low));
}

} // namespace sunder
