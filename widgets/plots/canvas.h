#pragma once

// Include this header only from the plots' source files: qcustomplot.h is slow to compile.

#include "widgets/plots/plot.h"
#include "widgets/theme/color_map.h"

#include <qcustomplot.h>

#include <functional>
#include <map>
#include <vector>

namespace sunder {

struct LegendEntry {
    QString name;
    /// Draws the entry's symbol in the given rectangle.
    std::function<void(QCPPainter&, const QRectF&)> drawSymbol;
};

/// The axes and layers of a plot. The widget is always hidden: its Plot paints it to the screen or to a file.
class Canvas : public QCustomPlot {
public:
    explicit Canvas(QWidget* parent);

    /// Calls `drawing` on every paint of `layer`. If `clipped`, it is clipped to the axis rectangle.
    void addDrawing(const QString& layer, bool clipped, std::function<void(QCPPainter&)> drawing);

    /// The legend is drawn above the axes, so that it covers no data.
    void setLegend(std::vector<LegendEntry> entries) { legend_ = std::move(entries); }

    /// Adds a color bar in the right margin. Its axis is yAxis2.
    void setColorBar(ColorMap map, const PlotAxis& quantity, Extent range);

    /// Sets the label, scale type and ticker of a value axis. `integerTicks` restricts the ticks to integers.
    void setUpAxis(QCPAxis& axis, const PlotAxis& description, bool integerTicks = false);

    /// Labels the ticks at 0, 1, ... with `names`.
    static void setTickNames(QCPAxis& axis, const QStringList& names);

    void setStyle(const QPalette& colors, const QFont& font);
    [[nodiscard]] const QPalette& colors() const { return colors_; }

    /// Sets the space between the legend and the axes.
    void setHeadroom(int pixels) { headroom_ = pixels; }

    /// Omits the horizontal axis labels on screen, for a plot that is stacked above another with the same axis.
    void setSharesHorizontalAxis(bool shares) { sharesHorizontalAxis_ = shares; }

    /// Lays out the canvas for the screen. FigurePanel lays it out for a figure.
    void applyLayout(const QRect& area);

    /// Set while a FigurePanel exports the canvas: the output pixels per logical pixel.
    [[nodiscard]] std::optional<double> getExportPixelRatio() const { return exportPixelRatio_; }

    void paint(QCPPainter& painter) { draw(&painter); }

    [[nodiscard]] QPointF mapToPixel(double x, double y) const {
        return {xAxis->coordToPixel(x), yAxis->coordToPixel(y)};
    }
    [[nodiscard]] QRectF mapToPixelRect(Extent x, Extent y) const;

protected:
    void resizeEvent(QResizeEvent* /*event*/) override {}

private:
    friend class FigurePanel;

    /// Returns the legend's height in pixels, and draws it at the top of `area` if `painter` is not null. The names are
    /// elided, down to a few characters, if the legend would be higher than `area`.
    int layOutLegend(const QRect& area, const QFont& legendFont, QCPPainter* painter) const;
    [[nodiscard]] QRect getScreenLegendArea() const;
    void drawColorBar(QCPPainter& painter) const;

    QPalette colors_;
    std::vector<LegendEntry> legend_;
    std::optional<ColorMap> colorBar_;
    std::map<QCPAxis*, PlotAxis> descriptions_;
    std::optional<double> exportPixelRatio_;
    int headroom_ = 0;
    bool sharesHorizontalAxis_ = false;
};

/// Places as many round-number ticks as fit on a nonlinear axis.
class RoundNumberTicker : public QCPAxisTicker {
public:
    using Mapping = std::function<double(double)>;

    /// `toAxis` maps a displayed value to an axis coordinate, and `fromAxis` is its inverse.
    RoundNumberTicker(QCPAxis& axis, Mapping toAxis, Mapping fromAxis);

protected:
    QVector<double> createTickVector(double tickStep, const QCPRange& range) override;
    QString getTickLabel(double tick, const QLocale& locale, QChar formatChar, int precision) override;

private:
    QCPAxis& axis_;
    Mapping toAxis_;
    Mapping fromAxis_;
};

/// Accumulates the range of the finite values passed to add(). The axis's fixed range, if set, takes precedence.
class RangeAccumulator {
public:
    explicit RangeAccumulator(const PlotAxis& axis) : fixed_(axis.range), logarithmic_(axis.logarithmic) {}

    void add(double value);
    [[nodiscard]] Extent range(double margin) const;

private:
    std::optional<Extent> fixed_;
    std::optional<Extent> dataRange_;
    bool logarithmic_;
};

/// Formats `value` for a readout: four significant digits (all integer digits from 1000 to 1e9), then `unit`.
QString formatQuantity(double value, const QString& unit);

/// Draws a polyline with a dark outline, so that it is visible on any color map.
void drawOutlinedPolyline(QPainter& painter, const QPolygonF& line, const QColor& color = Qt::white);

std::string escapeCsvCell(const QString& text);

} // namespace sunder
