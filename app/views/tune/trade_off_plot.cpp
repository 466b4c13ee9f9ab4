#include "app/views/tune/trade_off_plot.h"

#include "widgets/controls/parameter_control.h"
#include "widgets/text.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

QPointF toTradeOffPoint(const DistortionMetrics& tradeOff) {
    return {tradeOff.residualNoiseDb, tradeOff.speechDistortionDb};
}

/// The linear interpolation weight (hat function) of `values[index]`, evaluated at `value`.
double computeInterpolationWeight(const std::vector<double>& values, int index, double value) {
    const int neighbor = value < values[index] ? index - 1 : index + 1;
    if (neighbor < 0 || neighbor >= std::ssize(values)) {
        return value == values[index] ? 1 : 0;
    }
    return std::max(0.0, 1 - (value - values[index]) / (values[neighbor] - values[index]));
}

} // namespace

std::optional<DistortionMetrics> interpolateTradeOff(const Sweep& sweep, const Settings& settings) {
    DistortionMetrics sum;
    double total = 0;
    for (const SweepPoint& point : sweep.points) {
        double weight = point.tradeOff ? 1 : 0;
        for (const auto& [axis, index] : std::views::zip(sweep.axes, point.position)) {
            weight *= computeInterpolationWeight(axis.values, index, getParameter(axis.key).get(settings));
        }
        total += weight;
        sum.speechDistortionDb += weight * point.tradeOff.value_or(DistortionMetrics()).speechDistortionDb;
        sum.residualNoiseDb += weight * point.tradeOff.value_or(DistortionMetrics()).residualNoiseDb;
    }
    return total > 1 - 1e-9 ? std::optional(sum) : std::nullopt;
}

TradeOffPlot::TradeOffPlot(Tuner& tuner) : CurvePlot(tr("Trade-off: lower left is better")), tuner_(tuner) {
    setObjectName("tradeOff");
    setHint(tr("Less noise costs more distortion. Each point of the map appears here."));
    setAxes({.label = tr("Residual noise"), .unit = "dB"}, {.label = tr("Speech distortion"), .unit = "dB"});
    connect(this, &CurvePlot::picked, this, [this](int curve, int point) {
        if (curve < std::ssize(positions_)) {
            tuner_.applyGridPoint(std::vector(positions_[curve][point]));
        }
    });
}

void TradeOffPlot::updateCurves(const Settings& settings) {
    const Sweep& sweep = tuner_.sweep();
    std::vector<const SweepPoint*> points;
    for (const SweepPoint& point : sweep.points) {
        if (point.tradeOff) {
            points.push_back(&point);
        }
    }
    std::ranges::sort(points, {}, &SweepPoint::position);

    std::vector<Curve> curves;
    positions_.clear();
    const auto addCurve = [&](Curve curve, const auto& isOnCurve, const auto& formatAnnotation) {
        positions_.emplace_back();
        for (const SweepPoint* point : points | std::views::filter(isOnCurve)) {
            curve.points.push_back(toTradeOffPoint(*point->tradeOff));
            curve.pointLabels << toQString(formatAxisValues(point->settings, sweep.axes));
            curve.annotations << toQString(formatAnnotation(point));
            positions_.back().push_back(point->position);
        }
        curves.push_back(std::move(curve));
    };
    const SweepPoint* best = tuner_.bestPoint();
    addCurve(
        {.color = getThemedColor(ColorRole::Secondary), .line = Curve::Line::None, .marker = Curve::Marker::Ring},
        [](const SweepPoint*) { return true; }, [](const SweepPoint*) { return ""; });
    addCurve(
        {.color = getThemedColor(ColorRole::Good), .line = Curve::Line::None, .marker = Curve::Marker::Star},
        [&](const SweepPoint* point) { return point == best; }, [](const SweepPoint*) { return "Best"; });
    const std::vector<int> nearest = findNearestGridPosition(sweep.axes, settings);
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
        const std::size_t other = sweep.axes.size() - 1 - axis;
        const Parameter& parameter = getParameter(sweep.axes[axis].key);
        addCurve(
            {.name = tr("Along %1").arg(getParameterShortName(parameter)),
             .color = other == axis ? getThemedColor(settings.method)
                                    : getThemedColor(axis == 0 ? Source::Speech : Source::Noise),
             .marker = Curve::Marker::Dot},
            [&](const SweepPoint* point) { return other == axis || point->position[other] == nearest[other]; },
            [&](const SweepPoint* point) { return parameter.format(parameter.get(point->settings)); });
    }

    const SweepPoint* scored = tuner_.currentPoint();
    if (const auto currentMetrics = scored != nullptr ? scored->tradeOff : interpolateTradeOff(sweep, settings)) {
        curves.push_back({.name = scored != nullptr ? tr("Current") : tr("Current, estimated"),
                          .color = getThemedColor(ColorRole::Current),
                          .points = {toTradeOffPoint(*currentMetrics)},
                          .line = Curve::Line::None,
                          .marker = Curve::Marker::Target,
                          .isSelection = true});
    }
    setCurves(points.empty() ? std::vector<Curve>() : std::move(curves));
}

} // namespace sunder
