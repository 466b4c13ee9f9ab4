#pragma once

#include "app/session/application_context.h"
#include "widgets/plots/matrix_view.h"

namespace sunder {

class ProgressStrip;

/// An overview of the whole recording. It is visible only if the result covers a time range of the recording.
class RecordingStrip : public QWidget {
    Q_OBJECT

public:
    explicit RecordingStrip(ApplicationContext& appContext);

    /// Loads the overview of `result`'s recording, unless it is already loaded.
    void showResult(const Snapshot& result);

    /// Outlines the time range that the result covers.
    void showSelectedRange();

    [[nodiscard]] MatrixView& plot() const { return *plot_; }
    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

private:
    void loadOverview();
    void showOverview(const std::shared_ptr<const Overview>& overview);

    ApplicationContext& appContext_;
    std::filesystem::path file_;
    TimeRange selectedRange_;
    MatrixView* plot_;
    ProgressStrip* progress_;
    JobRunner runner_;
};

} // namespace sunder
