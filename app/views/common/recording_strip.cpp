#include "app/views/common/recording_strip.h"

#include "widgets/controls/progress_strip.h"
#include "widgets/text.h"

#include <QStandardPaths>
#include <QVBoxLayout>

namespace sunder {

RecordingStrip::RecordingStrip(ApplicationContext& appContext)
    : appContext_(appContext), plot_(new MatrixView(tr("Whole recording"))), progress_(new ProgressStrip) {
    plot_->setObjectName("wholeRecording");
    plot_->setHint(tr("All of the recording appears here."));
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(plot_);
    layout->addWidget(progress_);
    hide();

    connect(&runner_, &JobRunner::progressed, progress_, &ProgressStrip::showProgress);
    connect(&runner_, &JobRunner::failed, this,
            [this](const QString& message) { progress_->showIdle(message, tr("Try again")); });
    connect(progress_, &ProgressStrip::resumed, this, &RecordingStrip::loadOverview);
    connect(progress_, &ProgressStrip::cancelled, this, [this] {
        runner_.cancel();
        progress_->showIdle({}, tr("Read the whole recording"));
    });
    connect(&appContext.session, &Session::recomputing, this, [this] { file_.clear(); });
    // Also runs while hidden, so that the transport bar never offers a previous recording.
    connect(&appContext.session, &Session::snapshotChanged, this, [this] {
        const std::optional<AudioFileRef>& recording = appContext_.session.snapshot()->request.inputs.mixture;
        if (!isVisible() && !file_.empty() && (!recording || recording->path != file_)) {
            showResult({});
        }
    });
    connect(plot_, &MatrixView::clicked, this, [this](double seconds) {
        appContext_.playback.selectTrack(PlaybackController::WholeRecording);
        appContext_.playback.seek(seconds);
    });
}

void RecordingStrip::showResult(const Snapshot& result) {
    const std::optional<AudioFileRef>& recording = result.request.inputs.mixture;
    const bool hasTimeRange = recording && recording->range;
    setVisible(hasTimeRange);
    if (!hasTimeRange) {
        file_.clear();
        runner_.cancel();
        showOverview(nullptr);
        return;
    }
    selectedRange_ = *recording->range;
    if (std::exchange(file_, recording->path) != recording->path) {
        loadOverview();
    }
}

void RecordingStrip::showSelectedRange() {
    plot_->setRanges({selectedRange_}, getThemedColor(ColorRole::Speech));
}

void RecordingStrip::loadOverview() {
    showOverview(nullptr);
    progress_->showProgress(tr("Reading the whole recording"), 0);
    progress_->show();
    const std::filesystem::path cacheDirectory =
        toPath(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
    runner_.start(
        [file = file_, cacheDirectory](const TaskContext& taskContext) {
            return std::make_shared<const Overview>(makeOverview(file, cacheDirectory, taskContext));
        },
        [this](const std::shared_ptr<const Overview>& overview) {
            progress_->showIdle(toQString(overview->warning));
            progress_->setVisible(!overview->warning.empty());
            showOverview(overview);
        });
}

void RecordingStrip::showOverview(const std::shared_ptr<const Overview>& overview) {
    if (!overview && plot_->isEmpty()) {
        return;
    }
    HeatmapData heatmap;
    if (overview) {
        heatmap = makeSpectrogramHeatmap({overview, &overview->magnitudes}, Overview::rateHz);
        const auto framesPerColumn = static_cast<double>(overview->framesPerColumn);
        heatmap.columns.first += heatmap.columns.step * (framesPerColumn - 1) / 2;
        heatmap.columns.step *= framesPerColumn;
        heatmap.rows.label = tr("Freq.");
    }
    plot_->setHeatmap(std::move(heatmap));
    appContext_.playback.setWholeRecording(overview);
}

} // namespace sunder
