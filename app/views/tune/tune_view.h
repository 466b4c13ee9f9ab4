#pragma once

#include "app/session/comparison_controller.h"
#include "app/session/tuner.h"
#include "app/views/common/view.h"

class QLabel;
class QPushButton;
class QSpinBox;

namespace sunder {

class PlaybackController;
class NoticeBar;
class PinsPanel;
class ProgressStrip;
class SweepCurvePlot;
class SweepHeatmap;
class TradeOffPlot;

/// Shows one metric over the tuned parameters with its uncertainty, the trade-off plot, the tuning controls and the
/// pins.
class TuneView : public View {
    Q_OBJECT

public:
    TuneView(const ViewContext& context, PlaybackController& playback);

    [[nodiscard]] bool isIdle() const override;

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeTools();
    QLayout* makePlotGrid();
    void connectComparison();
    void selectGridPoint(const std::vector<int>& position);
    void showSweep();
    void showScorePlots();
    void showProgress();
    void showConclusions();

    PlaybackController& playback_;
    Tuner tuner_;
    ComparisonController comparison_;
    QPushButton* autoTune_;
    QSpinBox* seedCount_;
    QPushButton* compareMethods_;
    ProgressStrip* progress_;
    NoticeBar* notices_;
    QLabel* uncertaintyLabel_;
    QLabel* tradeOffLabel_;
    SweepHeatmap* heatmap_;
    SweepCurvePlot* sweepCurve_;
    TradeOffPlot* tradeOff_;
    PinsPanel* pins_;
};

} // namespace sunder
