#pragma once

#include "app/session/session.h"
#include "widgets/plots/curve_plot.h"

namespace sunder {

/// Plots each dictionary's cost by iteration or, once a refinement or an adaptation has started, its losses.
class CostPlot : public CurvePlot {
    Q_OBJECT

public:
    CostPlot();

    /// Shows the running training if there is one, and otherwise the training history of the session's result.
    void showTraining(const Session& session);

private:
    void showErrors(const TrainedDictionary& speech, const TrainedDictionary& noise, const Settings& settings);
    void showLosses(const std::vector<RefinementLoss>& losses, const Settings& settings);
};

} // namespace sunder
