#pragma once

#include "app/views/common/view.h"

class QComboBox;
class QStackedLayout;
class QToolButton;

namespace sunder {

struct ApplicationContext;
class CostPlot;
class NoticeBar;
class RecordingStrip;
class ResultPlots;
class ScoreTable;
class TestItemChooser;

/// Shows the result's plots and scores beside those of the unprocessed mixture and one pin.
class SeparateView : public View {
    Q_OBJECT

public:
    SeparateView(const ViewContext& context, ApplicationContext& appContext);

    [[nodiscard]] bool isIdle() const override;

private:
    QWidget* makeResultPage();
    QLayout* makeTools();
    void connectMarking();
    void showInputs();
    void showResult();
    void updateCollapseWarning(const SnapshotPtr& result);
    void showPins();
    void showComparison();
    void showScores();
    void showMarks();
    void showPlayhead();

    ApplicationContext& appContext_;
    QStackedLayout* pages_;
    ScoreTable* scores_;
    CostPlot* cost_;
    TestItemChooser* testItemChooser_;
    RecordingStrip* strip_;
    ResultPlots* plots_;
    NoticeBar* collapseNotice_;
    QComboBox* comparison_;
    QToolButton* markNoiseButton_;
    QToolButton* selectRangeButton_;
    QToolButton* pinButton_;
    QToolButton* addSystemButton_;
    QToolButton* exportButton_;

    std::optional<Request> selectedPin_; ///< defaults to the first comparable pin
    std::size_t pinCount_ = 0;           ///< at the last showPins()
    bool isComparing_ = true;
    bool needsNoise_ = false;
    JobRunner statisticsRunner_;
};

} // namespace sunder
