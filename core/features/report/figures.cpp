#include "core/features/report/figures.h"

#include "core/features/report/svg_plot.h"
#include "core/features/report/table.h"

#include <algorithm>
#include <ranges>

namespace sunder {

std::string toSvg(const BarFigure& figure) {
    std::vector<double> extent{0};
    for (const auto& series : figure.series) {
        for (const Interval& bar : series.bars) {
            extent.insert(extent.end(), {bar.value, bar.low, bar.high});
        }
    }
    const AxisScale scale(figure.y, extent);
    const double base = std::clamp(0.0, scale.low, scale.high);
    SvgPlot plot(figure.title, figure.groups, scale, figure.series.size());
    std::vector<SvgPlot::LegendEntry> legend;
    const double width = 0.8 / static_cast<double>(figure.series.size());
    for (const auto& [index, series] : figure.series | std::views::enumerate) {
        const std::size_t colorIndex = series.colorIndex.value_or(index);
        legend.push_back({series.name, colorIndex});
        for (const auto& [group, bar] : series.bars | std::views::enumerate) {
            const double x = static_cast<double>(group) - 0.4 + (static_cast<double>(index) + 0.5) * width;
            plot.addRectangle({x - 0.45 * width, base}, {x + 0.45 * width, bar.value}, colorIndex,
                              series.name + ": " + formatFixed(bar.value, 3));
            plot.addErrorBar(x, bar, 0.18 * width);
        }
    }
    plot.addLine({-0.5, base}, {static_cast<double>(figure.groups.size()) - 0.5, base});
    plot.addLegend(legend);
    return plot.render();
}

std::string toSvg(const ScatterFigure& figure) {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const auto& series : figure.series) {
        for (const auto& point : series.points) {
            xs.push_back(point.x);
            ys.push_back(point.y);
        }
    }
    if (figure.diagonal) {
        xs.append_range(ys);
        ys = xs;
    }
    const AxisScale x(figure.x, xs);
    SvgPlot plot(figure.title, x, AxisScale(figure.y, ys));
    if (figure.diagonal) {
        plot.addLine({x.low, x.low}, {x.high, x.high});
    }
    std::vector<SvgPlot::LegendEntry> legend;
    for (const auto& [index, series] : figure.series | std::views::enumerate) {
        legend.push_back({series.name, static_cast<std::size_t>(index)});
        for (const auto& point : series.points) {
            plot.addDot({point.x, point.y}, index, point.label);
        }
    }
    if (figure.series.size() > 1) {
        plot.addLegend(legend);
    }
    return plot.render();
}

std::string toSvg(const BoxFigure& figure) {
    std::vector<double> extent;
    for (const auto& box : figure.boxes) {
        extent.insert(extent.end(), {box.lowWhisker, box.highWhisker});
        extent.append_range(box.outliers);
        if (box.mean) {
            extent.insert(extent.end(), {box.mean->low, box.mean->high});
        }
    }
    const auto names = figure.boxes | std::views::transform(&BoxFigure::Box::name) | std::ranges::to<std::vector>();
    SvgPlot plot(figure.title, names, AxisScale(figure.y, extent));
    for (const auto& [index, box] : figure.boxes | std::views::enumerate) {
        const auto x = static_cast<double>(index);
        plot.addErrorBar(x, {box.median, box.lowWhisker, box.highWhisker}, 0.08);
        plot.addRectangle({x - 0.2, box.lowerQuartile}, {x + 0.2, box.upperQuartile}, index,
                          box.name + ": median " + formatFixed(box.median, 2));
        plot.addLine({x - 0.2, box.median}, {x + 0.2, box.median});
        for (const double outlier : box.outliers) {
            plot.addDot({x, outlier}, index, formatFixed(outlier, 2));
        }
        if (box.mean) {
            plot.addErrorBar(x + 0.32, *box.mean, 0.03);
            plot.addDot({x + 0.32, box.mean->value}, index, box.name + ": mean " + formatFixed(box.mean->value, 2));
        }
    }
    return plot.render();
}

} // namespace sunder
