#pragma once

#include "widgets/plots/plot.h"
#include "widgets/theme/theme.h"

#include <vector>

namespace sunder {

struct Curve {
    enum class Line { Solid, Dashed, Dotted, None };
    enum class Marker { None, Dot, Ring, Square, Cross, Target, Star };

    QString name; ///< for the legend, the readout and the CSV file; an empty name is omitted from the legend
    ThemedColor color = getSeriesColor(0);
    std::vector<QPointF> points; ///< connected in this order; a NaN leaves a gap
    Line line = Line::Solid;
    Marker marker = Marker::None;
    QStringList pointLabels; ///< empty, or one label per point for the readout
    /// Empty, or one short text per point that is drawn beside it. A text is omitted where it would overlap another.
    QStringList annotations;
    std::vector<Extent> intervals; ///< empty, or the vertical extent of a band at each point; a NaN leaves a gap
    bool isSelection = false;      ///< marks the user's current choice, so exported figures omit it
};

/// An entry of Curve::annotations, with its rectangle in pixels.
struct CurveAnnotation {
    QString text;
    QRectF box;
    ThemedColor color;
};

/// A dotted line across the plot, such as a baseline or the current value.
struct PlotGuide {
    Qt::Orientation orientation = Qt::Horizontal;
    double value = 0;
    QString label;
    ThemedColor color = getThemedColor(ColorRole::Secondary);
    bool isSelection = false; ///< as Curve::isSelection
};

/// Curves and scatter points. Left and Right move the cursor along a curve; Up and Down select another curve.
class CurvePlot : public Plot {
    Q_OBJECT
public:
    explicit CurvePlot(const QString& title, QWidget* parent = nullptr);

    void setAxes(PlotAxis x, PlotAxis y);
    void setCurves(std::vector<Curve> curves);
    void setGuides(std::vector<PlotGuide> guides);
    void clear() { setCurves({}); }
    [[nodiscard]] const std::vector<Curve>& curves() const { return curves_; }
    [[nodiscard]] bool isEmpty() const override;

    /// The annotations that fit in the visible range at the last layout. Earlier curves have priority.
    [[nodiscard]] std::vector<CurveAnnotation> layOutAnnotations() const;

Q_SIGNALS:
    /// Emitted for a click near a point, or for Enter on the cursor's point.
    void picked(int curve, int point);

protected:
    /// Makes the pointer select the first curve's point with the nearest x, at any distance.
    void enableSelectionByX() { selectsByX_ = true; }

    /// Sets the point from which the arrow keys move, without changing the readout.
    void setCursorIndex(int curve, int point);

    void applyPalette(const QPalette& plotPalette) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;

private:
    void updateAxes();
    void drawGuides(QPainter& painter) const;
    void drawIntervalBands(QPainter& painter) const;
    void drawAnnotations(QPainter& painter) const;
    [[nodiscard]] bool isCurveShown(const Curve& curve) const { return !curve.isSelection || !isExporting(); }
    [[nodiscard]] const QPointF* cursorValue() const;
    void setCursorPoint(int curve, int point);

    PlotAxis x_;
    PlotAxis y_;
    std::vector<Curve> curves_;
    std::vector<PlotGuide> guides_;
    int cursorCurve_ = -1;
    int cursorPoint_ = -1;
    bool selectsByX_ = false;
};

} // namespace sunder
