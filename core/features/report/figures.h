#pragma once

#include "core/statistics/statistics.h"

#include <optional>
#include <string>
#include <vector>

namespace sunder {

// Figure data, independent of the renderer. toSvg() returns a complete SVG document that follows the viewer's light or
// dark scheme and can be embedded in HTML; widgets/plots/figure_plots.h shows the same values in the window.
// Names are plain text, NaN values are omitted, and series or box i has the same color in every SVG figure.

struct FigureAxis {
    std::string label;                              ///< includes the unit
    std::optional<std::pair<double, double>> range; ///< fitted to the data if not given
};

struct BarFigure {
    struct Series {
        std::string name;
        std::vector<Interval> bars;            ///< one for each group
        std::optional<std::size_t> colorIndex; ///< SVG palette index; the default is the series index
    };
    std::string title;
    FigureAxis y;
    std::vector<std::string> groups;
    std::vector<Series> series;
};

struct ScatterFigure {
    struct Point {
        double x = 0;
        double y = 0;
        std::string label; ///< tooltip
    };
    struct Series {
        std::string name;
        std::vector<Point> points;
    };
    std::string title;
    FigureAxis x;
    FigureAxis y;
    std::vector<Series> series;
    bool diagonal = false; ///< gives both axes one range and draws y = x
};

struct BoxFigure {
    struct Box {
        std::string name;
        double lowWhisker = 0;
        double lowerQuartile = 0;
        double median = 0;
        double upperQuartile = 0;
        double highWhisker = 0;
        std::vector<double> outliers;
        std::optional<Interval> mean; ///< drawn beside the box
    };
    std::string title;
    FigureAxis y;
    std::vector<Box> boxes;
};

std::string toSvg(const BarFigure& figure);
std::string toSvg(const ScatterFigure& figure);
std::string toSvg(const BoxFigure& figure);

} // namespace sunder
