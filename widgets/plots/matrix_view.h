#pragma once

#include "core/audio/audio.h"
#include "widgets/plots/heatmap_data.h"
#include "widgets/theme/theme.h"

#include <vector>

namespace sunder {

/// Displays a matrix as a heatmap with a color bar. Each device pixel shows the maximum of the cells that it covers,
/// computed on a worker thread, so short events remain visible when zoomed out. mapToWidget() takes axis units, such as
/// seconds and Hz.
class MatrixView : public Plot {
    Q_OBJECT
public:
    /// What a click or Enter picks. The picked cells are outlined.
    enum class PickMode { None, Columns, Rows, Cells };

    /// A symbol drawn above a column.
    struct ColumnMark {
        int column = 0;
        QString symbol;
        ThemedColor color;
    };

    explicit MatrixView(const QString& title, QWidget* parent = nullptr);
    ~MatrixView() override;

    /// Returns immediately. The previous image stays visible until the new one is rendered, and the zoom is preserved.
    void setHeatmap(HeatmapData heatmap);
    void clear() { setHeatmap({}); }
    [[nodiscard]] const HeatmapData& heatmap() const;

    [[nodiscard]] bool isEmpty() const override;
    [[nodiscard]] bool isDrawn() const override;
    [[nodiscard]] QPoint mapToWidget(double x, double y) const override;

    /// Also applies to linked views. The context menu has the same setting.
    void setFrequencyScale(FrequencyScale scale);
    [[nodiscard]] FrequencyScale frequencyScale() const;

    /// Makes `views` zoom and pan together: horizontally, and also vertically between frequency axes.
    static void link(const std::vector<MatrixView*>& views);

    /// Saves screen space in a view that is stacked above a linked one. Exports keep their labels.
    void hideHorizontalLabels();

    /// The visible horizontal range, in the unit of the axis.
    [[nodiscard]] Extent visibleColumns() const { return viewX(); }
    void setVisibleColumns(Extent extent) { setView(extent, viewY()); }

    /// Repaints only the strip around the playhead.
    void setPlayhead(std::optional<double> seconds);

    void setPickMode(PickMode pickMode);
    /// Moves the outline without emitting picked(). Pass -1 for both `row` and `column` to remove it.
    void setPicked(int row, int column);
    void setColumnMarks(std::vector<ColumnMark> marks);

    /// While enabled, a drag marks a time range instead of panning. So does Shift+arrows followed by Enter.
    void setRangeMarking(bool enabled);
    void setRanges(std::vector<TimeRange> ranges, const ThemedColor& color = getThemedColor(ColorRole::Noise));

Q_SIGNALS:
    /// Emitted for every click or Enter, in axis units. Used for seeking.
    void clicked(double x, double y);
    void picked(int row, int column);
    /// The view does not store `range`: pass it to setRanges() to display it.
    void rangeMarked(sunder::TimeRange range);
    /// Emitted when Delete is pressed with range marking enabled and the cursor or pointer inside the range at `index`.
    void rangeRemovalRequested(int index);
    void frequencyScaleChanged(sunder::FrequencyScale scale);

protected:
    void applyPalette(const QPalette& colors) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;
    void onViewChanged() override;
    void prepareExport() override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void applyAxes();
    void drawMarks(QPainter& painter) const;
    void setCursorAt(QPointF position);
    void finishMarking();

    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace sunder
