#pragma once

#include "app/views/common/analysis_page.h"
#include "core/features/analysis/error_curves.h"

namespace sunder {

class CurvePlot;
class ProgressStrip;

/// Plots each dictionary's self- and cross-reconstruction error against the iteration and against its weight.
class ErrorCurvesPage : public AnalysisPage {
    Q_OBJECT

public:
    explicit ErrorCurvesPage(const ViewContext& context);

protected:
    void analyze(const SnapshotPtr& snapshot) override;

private:
    void showAxes(const Settings& settings);
    void showHistories(const PerSource<const TrainedDictionary*>& dictionaries);
    void startMeasuring(const SnapshotPtr& snapshot);
    void applyWeight(Source source, int point);

    ProgressStrip* progress_;
    PerSource<CurvePlot*> byIteration_{};
    PerSource<CurvePlot*> byWeight_{};
};

} // namespace sunder
