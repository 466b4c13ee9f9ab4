#include "core/features/report/svg_plot.h"

#include "core/features/report/table.h"
#include "core/io/escaping.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

namespace sunder {
namespace {

constexpr double leftMargin = 64;
constexpr double rightMargin = 20;
constexpr double plotTop = 36;
constexpr double plotBottom = 300;
constexpr double lineHeight = 20;
constexpr double characterWidth = 7; // a high estimate for 12 px text; SVG cannot measure text
constexpr double minLabelRotationRadians = std::numbers::pi / 6;

/// The first eight are based on the Okabe-Ito palette, which is distinguishable with all common types of color
/// blindness. All are visible on the light and the dark background.
std::string_view getSvgSeriesColor(std::size_t series) {
    static constexpr std::array colors{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
                                       "#8c8c8c", "#c9bb1f", "#7a3fd1", "#a3173f", "#7fdc6a", "#7d5a2b",
                                       "#ff3fb4", "#b9b0ff", "#2f6b1c", "#ffb8a0"};
    return colors[series % colors.size()];
}

double estimateTextWidth(const std::string& text) {
    return characterWidth * static_cast<double>(text.size());
}

/// Each tick's value and text.
std::vector<std::pair<double, std::string>> computeTicks(const AxisScale& scale) {
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(scale.tickStep) + 1e-9)));
    std::vector<std::pair<double, std::string>> ticks;
    const auto last = std::llround(std::floor(scale.high / scale.tickStep + 1e-9));
    for (auto tick = std::llround(std::ceil(scale.low / scale.tickStep - 1e-9)); tick <= last; ++tick) {
        const double value = static_cast<double>(tick) * scale.tickStep;
        ticks.emplace_back(value, formatFixed(value, decimals));
    }
    return ticks;
}

} // namespace

AxisScale::AxisScale(const FigureAxis& axis, std::span<const double> values) : label(axis.label) {
    auto finite = values | std::views::filter([](double value) { return std::isfinite(value); });
    if (axis.range) {
        std::tie(low, high) = *axis.range;
    } else if (!finite.empty()) {
        low = std::ranges::min(finite);
        high = std::ranges::max(finite);
    }
    if (high - low < 1e-9) {
        low -= 0.5;
        high += 0.5;
    }
    const double minTickStep = (high - low) / 7;
    const double decade = std::pow(10, std::floor(std::log10(minTickStep)));
    for (const double factor : {10, 5, 2, 1}) {
        tickStep = factor * decade >= minTickStep ? factor * decade : tickStep;
    }
    if (!axis.range) {
        low = std::floor(low / tickStep) * tickStep;
        high = std::ceil(high / tickStep) * tickStep;
    }
}

SvgPlot::SvgPlot(std::string title, AxisScale x, AxisScale y, double width)
    : title_(std::move(title)), x_(std::move(x)), y_(std::move(y)),
      width_(std::max(width, estimateTextWidth(title_) + 40)), height_(plotBottom + 1.5 * lineHeight) {
    addText({width_ / 2, lineHeight}, title_, "middle");
    addText({16, (plotTop + plotBottom) / 2}, y_.label, "middle", -90);
    for (const auto& [value, text] : computeTicks(y_)) {
        const double pixel = toPixels({0, value}).y;
        body_ += std::format("<path class=\"grid\" d=\"M{} {:.1f}H{}\"/>\n", leftMargin, pixel, width_ - rightMargin);
        addText({leftMargin - 8, pixel + 4}, text, "end");
    }
}

SvgPlot::SvgPlot(std::string title, const AxisScale& x, const AxisScale& y) : SvgPlot(std::move(title), x, y, 460) {
    for (const auto& [value, text] : computeTicks(x_)) {
        const double pixel = toPixels({value, 0}).x;
        body_ += std::format("<path class=\"grid\" d=\"M{:.1f} {}V{}\"/>\n", pixel, plotTop, plotBottom);
        addText({pixel, plotBottom + lineHeight}, text, "middle");
    }
    height_ += lineHeight;
    addText({(leftMargin + width_ - rightMargin) / 2, plotBottom + 2 * lineHeight}, x_.label, "middle");
}

SvgPlot::SvgPlot(std::string title, std::span<const std::string> categories, const AxisScale& y,
                 std::size_t seriesCount)
    : SvgPlot(std::move(title), AxisScale({.range = {{-0.5, static_cast<double>(categories.size()) - 0.5}}}, {}), y,
              std::max(620.0, std::max(50.0, 12.0 * static_cast<double>(seriesCount)) *
                                  static_cast<double>(categories.size()))) {
    const double maxLabelWidth =
        std::ranges::fold_left(categories | std::views::transform(estimateTextWidth), 0.0, std::ranges::max);
    const bool isRotated = maxLabelWidth > toPixels({1, 0}).x - toPixels({0, 0}).x;
    // A rotated label extends to the left, so a long one needs a larger angle to stay in the image.
    double radians = isRotated ? minLabelRotationRadians : 0;
    for (const auto& [index, name] : categories | std::views::enumerate) {
        const double availableWidth = toPixels({static_cast<double>(index), 0}).x - lineHeight / 2;
        if (isRotated && estimateTextWidth(name) > availableWidth) {
            radians = std::max(radians, std::acos(availableWidth / estimateTextWidth(name)));
        }
    }
    for (const auto& [index, name] : categories | std::views::enumerate) {
        addText({toPixels({static_cast<double>(index), 0}).x, plotBottom + lineHeight}, name,
                isRotated ? "end" : "middle", isRotated ? -std::round(radians * 180 / std::numbers::pi) : 0);
    }
    height_ += std::round(maxLabelWidth * std::sin(radians));
}

void SvgPlot::addLegend(std::span<const LegendEntry> entries) {
    double x = leftMargin;
    for (const auto& [name, series] : entries) {
        if (x > leftMargin && x + 18 + estimateTextWidth(name) > width_) {
            x = leftMargin;
            height_ += lineHeight;
        }
        body_ += std::format("<rect x=\"{}\" y=\"{}\" width=\"12\" height=\"12\" fill=\"{}\"/>\n", x, height_ + 2,
                             getSvgSeriesColor(series));
        addText({x + 18, height_ + 12}, name, "start");
        x += 32 + estimateTextWidth(name);
    }
    height_ += lineHeight;
}

void SvgPlot::addLine(Point from, Point to) {
    if (std::isfinite(from.x + from.y + to.x + to.y)) {
        const Point a = toPixels(from);
        const Point b = toPixels(to);
        body_ += std::format("<path class=\"ink\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\"/>\n", a.x, a.y, b.x, b.y);
    }
}

void SvgPlot::addErrorBar(double x, const Interval& interval, double halfWidth) {
    addLine({x, interval.low}, {x, interval.high});
    for (const double end : {interval.low, interval.high}) {
        addLine({x - halfWidth, end}, {x + halfWidth, end});
    }
}

void SvgPlot::addRectangle(Point corner, Point opposite, std::size_t series, const std::string& tooltip) {
    if (std::isfinite(corner.x + corner.y + opposite.x + opposite.y)) {
        const Point a = toPixels(corner);
        const Point b = toPixels(opposite);
        body_ += std::format("<path d=\"M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}Z\" fill=\"{}\"><title>{}</title></path>\n",
                             a.x, a.y, b.x, b.y, a.x, getSvgSeriesColor(series), escapeHtml(tooltip));
    }
}

void SvgPlot::addDot(Point center, std::size_t series, const std::string& tooltip) {
    if (std::isfinite(center.x + center.y)) {
        const Point pixel = toPixels(center);
        body_ += std::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"{}\"><title>{}</title></circle>\n",
                             pixel.x, pixel.y, getSvgSeriesColor(series), escapeHtml(tooltip));
    }
}

std::string SvgPlot::render() const {
    constexpr std::string_view style =
        ".plot{color:#1c2128;background:#fff;font:12px system-ui,sans-serif}.plot text{fill:currentColor}"
        ".plot .grid{stroke:currentColor;opacity:.15}.plot .ink{stroke:currentColor;stroke-width:1.3}"
        ".plot circle{fill-opacity:.8}@media(prefers-color-scheme:dark){.plot{color:#e3e6ea;background:#16191d}}";
    return std::format("<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"plot\" role=\"img\" aria-label=\"{0}\" "
                       "width=\"{1:.0f}\" height=\"{2:.0f}\" viewBox=\"0 0 {1:.0f} {2:.0f}\"><style>{3}</style>\n"
                       "{4}</svg>\n",
                       escapeHtml(title_), width_, height_, style, body_);
}

SvgPlot::Point SvgPlot::toPixels(Point point) const {
    return {std::lerp(leftMargin, width_ - rightMargin, (point.x - x_.low) / (x_.high - x_.low)),
            std::lerp(plotBottom, plotTop, (point.y - y_.low) / (y_.high - y_.low))};
}

void SvgPlot::addText(Point pixels, const std::string& text, std::string_view anchor, double degrees) {
    body_ += std::format("<text transform=\"translate({:.1f} {:.1f}) rotate({})\" text-anchor=\"{}\">{}</text>\n",
                         pixels.x, pixels.y, degrees, anchor, escapeHtml(text));
}

} // namespace sunder
