#pragma once

#include "app/session/tuner.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/grid_heatmap.h"

#include <vector>

// The two plots of a grid search's scores: a heatmap for two axes, and a curve for one.
namespace sunder {

class SweepHeatmap : public GridHeatmap {
    Q_OBJECT

public:
    explicit SweepHeatmap(const Tuner& tuner);

    /// Shows the tuner's points, or its message if it is unavailable. `settings` are the document's.
    void updateCells(const Settings& settings);

private:
    const Tuner& tuner_;
    std::vector<TuningAxis> shownAxes_;
    std::size_t shownPointCount_ = 0;
};

/// Its first curve has one point for each value of the axis, with the band of 95% intervals.
class SweepCurvePlot : public CurvePlot {
    Q_OBJECT

public:
    explicit SweepCurvePlot(const Tuner& tuner);

    /// Is empty unless the tuner's sweep has one axis. `settings` are the document's.
    void updateCurves(const Settings& settings);

Q_SIGNALS:
    /// `index` refers to the values of the axis.
    void valuePicked(int index);

private:
    [[nodiscard]] Curve makeScoreCurve(const ThemedColor& color) const;
    [[nodiscard]] std::vector<Curve> makeMarkerCurves() const;

    const Tuner& tuner_;
    int nearestIndex_ = -1; ///< of the value nearest to the document's settings
};

} // namespace sunder
