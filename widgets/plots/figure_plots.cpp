#include "widgets/plots/figure_plots.h"

#include "widgets/text.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace sunder {
namespace {

PlotAxis makePlotAxis(const FigureAxis& axis, std::optional<Extent> rangeOverride = {}) {
    PlotAxis result{.label = toQString(axis.label), .range = rangeOverride};
    if (!result.range && axis.range) {
        result.range = Extent{axis.range->first, axis.range->second};
    }
    return result;
}

void setFigureTitle(Plot& plot, const std::string& title, const FigureStyle& style) {
    plot.setTitle(style.title.isEmpty() ? toQString(title) : style.title);
}

ThemedColor getFigureSeriesColor(const FigureStyle& style, std::size_t index) {
    return index < style.seriesColors.size() ? style.seriesColors[index] : getSeriesColor(static_cast<int>(index));
}

CategoryValue makeBarValue(const Interval& bar) {
    CategoryValue value{.value = bar.value};
    if (!std::isnan(bar.low)) {
        value.interval = Extent{bar.low, bar.high};
    }
    return value;
}

CategoryValue makeBoxValue(const BoxFigure::Box& box) {
    return {box.median, Extent{box.lowWhisker, box.highWhisker}, Extent{box.lowerQuartile, box.upperQuartile},
            box.outliers};
}

CategoryValue makeBoxMeanValue(const BoxFigure::Box& box) {
    return box.mean ? makeBarValue(*box.mean) : CategoryValue{.value = std::numeric_limits<double>::quiet_NaN()};
}

/// Applies the colors of `style` to `allSeries`, and passes the axes and the data to `plot`.
void showCategorySeries(CategoryPlot& plot, const FigureAxis& y, QStringList categories,
                        std::vector<CategorySeries> allSeries, const FigureStyle& style) {
    for (const auto& [index, series] : allSeries | std::views::enumerate) {
        series.color = getFigureSeriesColor(style, index);
        for (const auto& [value, color] : std::views::zip(series.values, style.categoryColors)) {
            value.color = color;
        }
    }
    plot.setAxes(style.categoryLabel, makePlotAxis(y, style.yRange));
    plot.setData(std::move(categories), std::move(allSeries));
}

void showBoxSeries(CategoryPlot& plot, std::span<const BoxFigure> figures, const FigureStyle& style,
                   CategoryValue (*makeValue)(const BoxFigure::Box&)) {
    QStringList categories;
    for (const BoxFigure::Box& box : figures.front().boxes) {
        categories += toQString(box.name);
    }
    std::vector<CategorySeries> allSeries;
    for (const auto& [index, figure] : figures | std::views::enumerate) {
        allSeries.push_back({.name = style.seriesNames.value(index),
                             .values = {std::from_range, figure.boxes | std::views::transform(makeValue)}});
    }
    setFigureTitle(plot, figures.front().title, style);
    showCategorySeries(plot, figures.front().y, std::move(categories), std::move(allSeries), style);
}

/// The line y = x over the range of all points. It has no points if `curves` has only NaN points.
Curve makeDiagonalCurve(const std::vector<Curve>& curves) {
    Extent extent{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
    for (const QPointF& point : curves | std::views::transform(&Curve::points) | std::views::join) {
        if (!std::isnan(point.x() + point.y())) {
            extent = {std::min({extent.low, point.x(), point.y()}), std::max({extent.high, point.x(), point.y()})};
        }
    }
    Curve diagonal{.color = getThemedColor(ColorRole::Secondary), .line = Curve::Line::Dashed};
    if (extent.size() >= 0) {
        diagonal.points = {{extent.low, extent.low}, {extent.high, extent.high}};
    }
    return diagonal;
}

} // namespace

void showBarFigure(CategoryPlot& plot, const BarFigure& figure, const FigureStyle& style) {
    QStringList categories;
    std::ranges::transform(figure.groups, std::back_inserter(categories), toQString);
    std::vector<CategorySeries> allSeries;
    allSeries.reserve(figure.series.size());
    for (const BarFigure::Series& series : figure.series) {
        allSeries.push_back({.name = toQString(series.name),
                             .values = {std::from_range, series.bars | std::views::transform(makeBarValue)}});
    }
    setFigureTitle(plot, figure.title, style);
    showCategorySeries(plot, figure.y, std::move(categories), std::move(allSeries), style);
}

void showBoxFigures(CategoryPlot& plot, std::span<const BoxFigure> figures, const FigureStyle& style) {
    showBoxSeries(plot, figures, style, makeBoxValue);
}

void showBoxFigureMeans(CategoryPlot& plot, std::span<const BoxFigure> figures, const FigureStyle& style) {
    showBoxSeries(plot, figures, style, makeBoxMeanValue);
}

void showScatterFigure(CurvePlot& plot, const ScatterFigure& figure, const FigureStyle& style) {
    std::vector<Curve> curves;
    for (const ScatterFigure::Series& series : figure.series) {
        const std::size_t index = curves.size();
        Curve curve{.name = toQString(series.name),
                    .color = getFigureSeriesColor(style, index),
                    .line = Curve::Line::None,
                    .marker = index < style.seriesMarkers.size() ? style.seriesMarkers[index] : Curve::Marker::Dot};
        for (const ScatterFigure::Point& point : series.points) {
            curve.points.emplace_back(point.x, point.y);
            curve.pointLabels += toQString(point.label);
        }
        curves.push_back(std::move(curve));
    }
    if (figure.diagonal) {
        if (Curve diagonal = makeDiagonalCurve(curves); diagonal.points.empty()) {
            curves.clear();
        } else {
            curves.push_back(std::move(diagonal));
        }
    }
    setFigureTitle(plot, figure.title, style);
    plot.setAxes(makePlotAxis(figure.x), makePlotAxis(figure.y, style.yRange));
    plot.setCurves(std::move(curves));
}

} // namespace sunder
