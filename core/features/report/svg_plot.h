#pragma once

#include "core/features/report/figures.h"

#include <span>

namespace sunder {

/// The range and tick step of an axis. A range that is fitted to `values` is extended to multiples of the tick step.
struct AxisScale {
    AxisScale(const FigureAxis& axis, std::span<const double> values);

    std::string label;
    double low = 0;
    double high = 1;
    double tickStep = 1;
};

/// Draws the elements that all figures share: title, axes, legend, and marks in data coordinates.
/// A mark with a NaN coordinate is omitted.
class SvgPlot {
public:
    struct Point {
        double x = 0;
        double y = 0;
    };

    struct LegendEntry {
        std::string name;
        std::size_t series = 0;
    };

    SvgPlot(std::string title, const AxisScale& x, const AxisScale& y);

    /// Category i is centered on x = i, and is wide enough for `seriesCount` bars.
    SvgPlot(std::string title, std::span<const std::string> categories, const AxisScale& y,
            std::size_t seriesCount = 1);

    void addLegend(std::span<const LegendEntry> entries);
    void addLine(Point from, Point to);
    void addErrorBar(double x, const Interval& interval, double halfWidth);
    void addRectangle(Point corner, Point opposite, std::size_t series, const std::string& tooltip);
    void addDot(Point center, std::size_t series, const std::string& tooltip);

    [[nodiscard]] std::string render() const;

private:
    SvgPlot(std::string title, AxisScale x, AxisScale y, double width);

    [[nodiscard]] Point toPixels(Point point) const;
    void addText(Point pixels, const std::string& text, std::string_view anchor, double degrees = 0);

    std::string title_;
    AxisScale x_;
    AxisScale y_;
    double width_;
    double height_;
    std::string body_;
};

} // namespace sunder
