#pragma once

#include "app/session/playback_controller.h"
#include "app/views/common/view.h"

class QToolButton;

namespace sunder {

class MatrixView;
class ScoreTable;
class TestSetController;

/// A score table of the unprocessed mixture, the current result and the pins, and a plot of the difference between two
/// results. Selecting a row selects its track for playback.
class PinsPanel : public QWidget {
    Q_OBJECT

public:
    PinsPanel(const ViewContext& context, PlaybackController& playback);

    void refresh();
    void onPlaybackChanged();

    [[nodiscard]] MatrixView& difference() const { return *difference_; }
    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* makeButtons();
    void showScores();
    void updateMinimumHeight();
    void onSelectionChanged();
    void updateComparison();
    void removeSelection();

    /// Indices into `rows_`, in ascending order: 0 is the current result, and i is pin i - 1.
    [[nodiscard]] std::vector<int> selectedRows() const;

    /// The results to compare: two selected rows, or the current result and the selected or last pin. Returns nullopt
    /// unless they are different rows with separations of the same mixture.
    [[nodiscard]] std::optional<std::pair<PinnedResult, PinnedResult>> getComparedResults() const;

    ViewContext context_;
    PlaybackController& playback_;
    const TestSetController& testSets_;
    std::vector<PinnedResult> rows_;
    ScoreTable* table_;
    MatrixView* difference_;
    QToolButton* pinButton_;
    QToolButton* addSystemButton_;
    QToolButton* restoreButton_;
    QToolButton* removeButton_;
    QToolButton* abxButton_;
    bool isSyncingSelection_ = false;
    JobRunner runner_;
};

} // namespace sunder
