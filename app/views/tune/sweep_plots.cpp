#include "app/views/tune/sweep_plots.h"

#include "widgets/controls/parameter_control.h"
#include "widgets/text.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace sunder {
namespace {

CellAxis makeGridAxis(const std::vector<TuningAxis>& axes, std::size_t index) {
    if (index >= axes.size()) {
        return {};
    }
    const Parameter& tunedParameter = getParameter(axes[index].key);
    CellAxis axis{.label = PlotAxis{getParameterShortName(tunedParameter), toQString(tunedParameter.unit)}.text()};
    for (const double value : axes[index].values) {
        axis.names << toQString(tunedParameter.format(value));
    }
    return axis;
}

std::optional<GridHeatmap::Cell> toGridCell(const SweepPoint* point) {
    if (point == nullptr || point->position.empty()) {
        return std::nullopt;
    }
    return GridHeatmap::Cell{point->position.front(), point->position.size() > 1 ? point->position.back() : 0};
}

GridHeatmap::Uncertainty getSweepPointUncertainty(const Tuner& tuner, std::size_t pointIndex) {
    const TuningEstimate estimate = estimatePointScore(tuner.sweep().points[pointIndex], tuner.metric());
    GridHeatmap::Uncertainty uncertainty{.mixtureCount = estimate.mixtureCount, .seedCount = estimate.seedCount};
    if (estimate.hasInterval()) {
        uncertainty.interval = Extent{estimate.interval.low, estimate.interval.high};
    }
    if (const auto& summary = tuner.getSummary(); summary && !summary->isTied.empty()) {
        uncertainty.isTied = summary->isTied[pointIndex];
    }
    return uncertainty;
}

QPointF toSweepCurvePoint(const Tuner& tuner, const SweepPoint& point) {
    return {getParameter(tuner.sweep().axes.front().key).get(point.settings),
            (point.scores.*tuner.metric().member).value_or(qQNaN())};
}

} // namespace

SweepHeatmap::SweepHeatmap(const Tuner& tuner) : GridHeatmap({}), tuner_(tuner) {
    setObjectName("map");
}

void SweepHeatmap::updateCells(const Settings& settings) {
    const Sweep& sweep = tuner_.sweep();
    const Metric& metric = tuner_.metric();
    setHint(tuner_.message());
    setQuantity(toQString(metric.label), toQString(metric.unit), metric.getDecimalCount());

    const std::vector<TuningAxis> axes =
        tuner_.state() == Tuner::State::Unavailable ? std::vector<TuningAxis>() : sweep.axes;
    // setGrid() resets the keyboard cursor, so call it only if the axes changed or the search restarted.
    if (axes != shownAxes_ || sweep.points.size() < shownPointCount_) {
        setGrid(makeGridAxis(axes, 0), makeGridAxis(axes, 1));
    }
    shownAxes_ = axes;
    shownPointCount_ = sweep.points.size();
    for (std::size_t index = 0; !axes.empty() && index < sweep.points.size(); ++index) {
        const SweepPoint& point = sweep.points[index];
        setValue(*toGridCell(&point), (point.scores.*metric.member).value_or(qQNaN()));
        setUncertainty(*toGridCell(&point), getSweepPointUncertainty(tuner_, index));
    }
    setBest(toGridCell(tuner_.bestPoint()));
    const SweepPoint nearest{.position = findNearestGridPosition(axes, settings)};
    setCurrent(toGridCell(&nearest));
}

SweepCurvePlot::SweepCurvePlot(const Tuner& tuner) : CurvePlot({}), tuner_(tuner) {
    setObjectName("sweepCurve");
    setHint(tr("Each setting's score appears here."));
    enableSelectionByX();
    connect(this, &CurvePlot::picked, this, [this](int curve, int point) {
        const std::vector<double>& values = tuner_.sweep().axes.front().values;
        const auto found = std::ranges::find(values, curves()[curve].points[point].x());
        if (found != values.end()) { // the current point may lie between the values
            Q_EMIT valuePicked(static_cast<int>(found - values.begin()));
        }
    });
}

void SweepCurvePlot::updateCurves(const Settings& settings) {
    const Sweep& sweep = tuner_.sweep();
    if (sweep.axes.size() != 1 || sweep.points.empty()) {
        clear();
        nearestIndex_ = -1;
        return;
    }
    const Metric& metric = tuner_.metric();
    const TuningAxis& axis = sweep.axes.front();
    const Parameter& parameter = getParameter(axis.key);
    const bool spansDecade = axis.values.front() > 0 && axis.values.back() >= 10 * axis.values.front();
    setAxes({.label = getParameterShortName(parameter), .unit = toQString(parameter.unit), .logarithmic = spansDecade},
            {.label = toQString(metric.label), .unit = toQString(metric.unit)});

    std::vector<Curve> curves{makeScoreCurve(getThemedColor(settings.method))};
    curves.append_range(makeMarkerCurves());
    setCurves(std::move(curves));
    std::vector<PlotGuide> guides;
    if (const Score& unprocessed = sweep.unprocessed.*metric.member) {
        guides.push_back({.value = *unprocessed, .label = tr("Unprocessed")});
    }
    setGuides(std::move(guides));

    const int nearestIndex = findNearestGridPosition(sweep.axes, settings).front();
    if (std::exchange(nearestIndex_, nearestIndex) != nearestIndex) {
        setCursorIndex(0, nearestIndex);
    }
}

Curve SweepCurvePlot::makeScoreCurve(const ThemedColor& color) const {
    const Sweep& sweep = tuner_.sweep();
    constexpr Extent noInterval{NAN, NAN};
    Curve curve{.name = tr("Mean"), .color = color, .marker = Curve::Marker::Dot};
    for (const double value : sweep.axes.front().values) {
        curve.points.emplace_back(value, qQNaN());
        curve.pointLabels << tr("not computed yet");
        curve.intervals.push_back(noInterval);
    }
    for (const auto& [pointIndex, point] : std::views::enumerate(sweep.points)) {
        const GridHeatmap::Uncertainty uncertainty = getSweepPointUncertainty(tuner_, pointIndex);
        const int index = point.position.front();
        curve.points[index] = toSweepCurvePoint(tuner_, point);
        curve.intervals[index] = uncertainty.interval.value_or(noInterval);
        curve.pointLabels[index] = tr("n = %1").arg(uncertainty.mixtureCount);
        if (uncertainty.isTied.value_or(false) && &point != tuner_.bestPoint()) {
            curve.pointLabels[index] += tr(", tied with the best");
        }
        if (uncertainty.interval) {
            curve.name = tr("Mean, 95% interval");
        }
    }
    return curve;
}

std::vector<Curve> SweepCurvePlot::makeMarkerCurves() const {
    std::vector<Curve> markers;
    if (const auto& summary = tuner_.getSummary()) {
        Curve tied{.name = tr("Tied with the best"),
                   .color = getThemedColor(ColorRole::Current),
                   .line = Curve::Line::None,
                   .marker = Curve::Marker::Ring};
        for (std::size_t index = 0; index < summary->isTied.size(); ++index) {
            if (summary->isTied[index] && index != summary->bestIndex) {
                tied.points.push_back(toSweepCurvePoint(tuner_, tuner_.sweep().points[index]));
            }
        }
        if (!tied.points.empty()) {
            markers.push_back(std::move(tied));
        }
        markers.push_back({.name = tr("Best"),
                           .color = getThemedColor(ColorRole::Good),
                           .points = {toSweepCurvePoint(tuner_, *tuner_.bestPoint())},
                           .line = Curve::Line::None,
                           .marker = Curve::Marker::Star});
    }
    if (const SweepPoint* current = tuner_.currentPoint()) {
        markers.push_back({.name = tr("Current"),
                           .color = getThemedColor(ColorRole::Current),
                           .points = {toSweepCurvePoint(tuner_, *current)},
                           .line = Curve::Line::None,
                           .marker = Curve::Marker::Target,
                           .isSelection = true});
    }
    return markers;
}

} // namespace sunder
