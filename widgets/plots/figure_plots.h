#pragma once

#include "core/features/report/figures.h"
#include "widgets/plots/category_plot.h"
#include "widgets/plots/curve_plot.h"

#include <span>

namespace sunder {

// These functions show the figure values that the reports write as SVG. Each one replaces the plot's title, axes and
// data.

/// Presentation that applies to the window only. Every field is optional.
struct FigureStyle {
    QString title;                            ///< overrides the figure's title
    std::optional<Extent> yRange;             ///< overrides the figure's y range
    QString categoryLabel;                    ///< label of a CategoryPlot's x axis
    QStringList seriesNames;                  ///< legend entry of each BoxFigure
    std::vector<ThemedColor> seriesColors;    ///< by series index; the default is getSeriesColor(index)
    std::vector<ThemedColor> categoryColors;  ///< by category index; overrides `seriesColors`
    std::vector<Curve::Marker> seriesMarkers; ///< by scatter series index; the default is a dot
};

/// A bar whose `low` is NaN has no error bar.
void showBarFigure(CategoryPlot& plot, const BarFigure& figure, const FigureStyle& style = {});

/// Shows each of `figures` as one series of boxes. The first figure provides the title, the y axis and the category
/// names. `figures` must not be empty.
void showBoxFigures(CategoryPlot& plot, std::span<const BoxFigure> figures, const FigureStyle& style = {});

/// Like showBoxFigures(), but shows each box's mean and its interval as a bar.
void showBoxFigureMeans(CategoryPlot& plot, std::span<const BoxFigure> figures, const FigureStyle& style = {});

/// Series i becomes curve i, with the same point indices. The diagonal, if any, is an additional last curve; a figure
/// with a diagonal and only NaN points leaves the plot empty.
void showScatterFigure(CurvePlot& plot, const ScatterFigure& figure, const FigureStyle& style = {});

} // namespace sunder
