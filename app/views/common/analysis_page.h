#pragma once

#include "app/views/common/view.h"

namespace sunder {

/// A view or tab that analyzes the session's snapshot on its own worker. The analysis of a preview runs to completion
/// even if newer snapshots arrive, so that plots keep updating during a drag.
class AnalysisPage : public View {
    Q_OBJECT

public:
    explicit AnalysisPage(const ViewContext& context);

    /// Also checks the nested pages.
    [[nodiscard]] bool isIdle() const override;

protected:
    /// Displays `snapshot`, usually by starting a job on runner(). The snapshot's members may be null.
    virtual void analyze(const SnapshotPtr& snapshot) = 0;

    /// Analyzes the session's snapshot again, for example after one of the page's own controls has changed.
    void reanalyze();

    /// A job must not access the page, because the runner outlives the members of a subclass.
    JobRunner& runner() { return runner_; }

    /// Disables export of the plots in `root` if `snapshot` is a preview, and enables it otherwise.
    static void updateExportAvailability(QWidget& root, const Snapshot& snapshot);

    void hideEvent(QHideEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void onSnapshotChanged();

    bool isStale_ = false;
    bool analyzingPreview_ = false;
    JobRunner runner_;
};

/// "Speech" or "Noise".
QString getSourceLabel(Source source);

} // namespace sunder
