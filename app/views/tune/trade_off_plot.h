#pragma once

#include "app/session/tuner.h"
#include "widgets/plots/curve_plot.h"

namespace sunder {

/// Plots speech distortion against residual noise for each point of a grid search, with a curve along each tuned
/// parameter through the current setting, whose points are labeled with its values. Picking a point applies its
/// settings.
class TradeOffPlot : public CurvePlot {
    Q_OBJECT

public:
    explicit TradeOffPlot(Tuner& tuner);

    void updateCurves(const Settings& settings);

private:
    Tuner& tuner_;
    std::vector<std::vector<std::vector<int>>> positions_; ///< grid indices, by curve and point
};

/// Interpolates linearly between the grid points around `settings`. Returns nullopt outside the grid, or if one of
/// those points is missing.
std::optional<DistortionMetrics> interpolateTradeOff(const Sweep& sweep, const Settings& settings);

} // namespace sunder
