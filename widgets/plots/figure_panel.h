#pragma once

#include "widgets/plots/figure_ticks.h"

#include <QMargins>
#include <QObject>
#include <QRect>

#include <vector>

class QCPPainter;

namespace sunder {

class Canvas;
class Plot;

/// One plot in a figure. From construction to destruction the plot is in its export state, so the event loop must not
/// run in between. The panel draws all text around the axes itself, because QCustomPlot has no subscripts and does not
/// prevent overlaps. Lengths are logical pixels.
class FigurePanel {
public:
    /// Everything inside the axes, which must be clipped to them, and everything else.
    enum class Part { Data, Frame };

    FigurePanel(Plot& plot, const QFont& font, QString heading);
    ~FigurePanel();
    FigurePanel(const FigurePanel&) = delete;
    FigurePanel& operator=(const FigurePanel&) = delete;

    /// Lays out the panel in `cell`, with the axes inset by `margins`, and returns the margins that its text needs.
    /// `maxTextHeight` limits the legend and the rotated tick labels, each.
    QMargins layOut(const QRect& cell, const QMargins& margins, int maxTextHeight);

    [[nodiscard]] QRect getAxesRect() const;

    /// `pixelRatio` is the number of image pixels per logical pixel.
    void paint(QCPPainter& painter, Part part, double pixelRatio);

private:
    /// The state of a visible axis before the export.
    struct AxisState {
        QCPAxis* axis = nullptr;
        QString label;
        bool hasTickLabels = true;
    };

    /// Adds the tick labels and the title of an axis to labels_.
    void layOutAxis(const AxisState& state, const QRect& cell, int maxTextHeight);
    [[nodiscard]] QString fitAxisTitle(const AxisState& state, double width) const;

    Plot& plot_;
    Canvas& canvas_;
    QSignalBlocker signalBlocker_; ///< restyling the plot is not a change of its contents
    QFont font_;
    QFont headingFont_;
    QString heading_;
    std::vector<AxisState> axes_;
    FigureLabel headingLabel_;
    QRect legendArea_;
    std::vector<FigureLabel> labels_;
};

} // namespace sunder
