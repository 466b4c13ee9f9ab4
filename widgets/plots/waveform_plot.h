#pragma once

#include "core/base/matrix.h"
#include "widgets/plots/plot.h"
#include "widgets/theme/theme.h"

#include <memory>
#include <vector>

namespace sunder {

struct Waveform {
    QString name;
    ThemedColor color;
    std::shared_ptr<const Signal> samples;
};

/// The lowest and highest value of the linearly interpolated `samples` in each of `columnCount` equal parts of
/// `sampleRange`. Positions outside the signal take the value of its nearest end. `samples` must not be empty.
std::vector<Extent> computeWaveformEnvelope(const Signal& samples, Extent sampleRange, int columnCount);

/// Draws signals over each other, as the range of their samples in each device pixel. To stay legible at a small
/// height, it shows its legend and axis labels only in exports.
class WaveformPlot : public Plot {
    Q_OBJECT

public:
    explicit WaveformPlot(const QString& title, QWidget* parent = nullptr);

    /// All `waveforms` have the same length, and later ones cover earlier ones. Sample 0 is at `startSeconds`.
    void setWaveforms(std::vector<Waveform> waveforms, int rateHz, double startSeconds);

    [[nodiscard]] bool isEmpty() const override;

    [[nodiscard]] Extent getVisibleSeconds() const { return viewX(); }
    /// Emits no zoomed().
    void setVisibleSeconds(Extent seconds);

    void setPlayhead(std::optional<double> seconds);

Q_SIGNALS:
    /// Emitted for a click or Enter.
    void clicked(double seconds);
    /// The user changed the visible time range. `seconds` is nullopt if all of it is visible.
    void zoomed(std::optional<sunder::Extent> seconds);

protected:
    void applyPalette(const QPalette& colors) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;
    void onViewChanged() override;
    void prepareExport() override;

private:
    void drawWaveforms(QPainter& painter) const;
    void showReadoutAt(double seconds);
    [[nodiscard]] Extent getTimeLimits() const;

    std::vector<Waveform> waveforms_;
    int rateHz_ = 1;
    double startSeconds_ = 0;
    std::optional<double> playheadSeconds_;
    std::optional<double> keyboardCursorSeconds_;
    Extent lastVisibleSeconds_; ///< keeps a resize from emitting zoomed()
    bool isZoomSignalSuppressed_ = false;
};

} // namespace sunder
