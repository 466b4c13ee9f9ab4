#include "app/views/denoise/denoise_view.h"

#include "app/session/application_context.h"
#include "app/views/common/recording_strip.h"
#include "app/views/common/result_plots.h"
#include "app/views/denoise/adaptation_panel.h"
#include "app/views/denoise/status_texts.h"
#include "core/features/project/segments.h"
#include "core/model/attenuation_limit.h"
#include "widgets/controls/elided_label.h"
#include "widgets/controls/parameter_control.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QHideEvent>
#include <QPushButton>
#include <QToolButton>

namespace sunder {
namespace {

/// Skips an unchanged heatmap, which would be rendered again.
void setHeatmapIfChanged(MatrixView& plot, HeatmapData heatmap) {
    if (heatmap.values != plot.heatmap().values || heatmap.columns != plot.heatmap().columns) {
        plot.setHeatmap(std::move(heatmap));
    }
}

} // namespace

DenoiseView::DenoiseView(const ViewContext& context, ApplicationContext& appContext)
    : View(context), appContext_(appContext), name_(new ElidedLabel), snr_(new ElidedLabel),
      strip_(new RecordingStrip(appContext)), before_(new MatrixView(tr("Before"))),
      after_(new MatrixView(tr("After"))), adaptationPanel_(new AdaptationPanel(appContext.player)),
      attenuation_(new ParameterControl(getParameter(maxAttenuationKey))), modelStatus_(new ElidedLabel),
      adaptButton_(makeButton(tr("Adapt to this noise…"),
                              tr("Optional: train the model on the pauses, or on a recording of the noise"))),
      removeAdaptationButton_(makeButton(tr("Remove adaptation"), tr("Return to the built-in model"))),
      exportButton_(new QPushButton(tr("Export…"))) {
    setAccessibleName(tr("Cleaned recording"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 4);
    layout->addLayout(makeHeader());
    layout->addLayout(makePlots(), 1);
    layout->addLayout(makeControls());
    connectAdaptation();

    refreshOn(session().document(), &Document::requestChanged, [this] { showRequest(); });
    refreshOn(session(), &Session::snapshotChanged, [this] { showResult(); });
    refreshOn(session(), &Session::stateChanged, [this] { showState(); });
    refreshOn(appContext.playback, &PlaybackController::changed, [this] { showAfterPlot(); });
    refreshOn(player(), &Player::positionChanged, [this] { showPlayhead(); });
}

bool DenoiseView::isIdle() const {
    return !strip_->isBusy() && !analysisRunner_.isBusy();
}

void DenoiseView::hideEvent(QHideEvent* event) {
    // The training noise may be edited in another view, which would make the panel's list stale.
    if (!event->spontaneous()) {
        setAdaptationPanelOpen(false);
    }
    View::hideEvent(event);
}

QLayout* DenoiseView::makeHeader() {
    name_->setObjectName("recordingName");
    QFont font = name_->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * 1.3);
    name_->setFont(font);
    snr_->setObjectName("snrEstimate");
    // Both labels are at the left, because notices cover the top right corner.
    auto* header = new QVBoxLayout;
    header->setSpacing(0);
    header->addWidget(name_);
    header->addWidget(snr_);
    return header;
}

QLayout* DenoiseView::makePlots() {
    before_->setObjectName("before");
    after_->setObjectName("after");
    before_->hideHorizontalLabels();
    MatrixView::link({before_, after_});
    for (MatrixView* plot : {before_, after_}) {
        plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }
    connect(before_, &MatrixView::clicked, this, [this](double seconds) {
        appContext_.playback.selectTrack(PlaybackController::Mixture);
        appContext_.playback.seek(seconds);
    });
    connect(after_, &MatrixView::clicked, this, [this](double seconds) {
        appContext_.playback.selectTrack(isPlayingRemovedSound() ? PlaybackController::Noise
                                                                 : PlaybackController::Speech);
        appContext_.playback.seek(seconds);
    });
    strip_->plot().setRangeMarking(true);
    connect(&strip_->plot(), &MatrixView::rangeMarked, &appContext_.inputs, &InputEditor::selectTimeRange);

    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    column->addWidget(strip_, 6);
    column->addWidget(before_, 9);
    column->addWidget(after_, 10); // higher by its time labels
    auto* row = new QHBoxLayout;
    row->addLayout(column, 1);
    row->addWidget(adaptationPanel_);
    adaptationPanel_->hide();
    return row;
}

QLayout* DenoiseView::makeControls() {
    Document* document = &session().document();
    attenuation_->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 48);
    connect(attenuation_, &ParameterControl::edited, this,
            [this, document](double value) { document->setParameter(attenuation_->parameter(), value); });
    connect(attenuation_, &ParameterControl::held, this,
            [document](bool down) { down ? document->beginGesture() : document->endGesture(); });

    modelStatus_->setObjectName("modelStatus");
    modelStatus_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    adaptButton_->setAutoRaise(true);
    removeAdaptationButton_->setAutoRaise(true);

    QFont font = exportButton_->font();
    font.setBold(true);
    exportButton_->setFont(font);
    exportButton_->setDefault(true); // for the style's emphasis
    exportButton_->setMinimumSize(fontMetrics().horizontalAdvance('0') * 18, fontMetrics().height() * 5 / 2);
    exportButton_->setToolTip(tr("Write the whole cleaned recording as WAV, FLAC, M4A, MP3 or Opus (Ctrl+E)"));
    connect(exportButton_, &QPushButton::clicked, this, [this] { workbench().showSpeechExportDialog(); });

    auto* row = new QHBoxLayout;
    row->addWidget(attenuation_, 1);
    row->addWidget(modelStatus_, 1);
    row->addWidget(removeAdaptationButton_);
    row->addWidget(adaptButton_);
    row->addWidget(exportButton_);
    return row;
}

void DenoiseView::connectAdaptation() {
    adaptButton_->setCheckable(true);
    connect(adaptButton_, &QToolButton::clicked, this, &DenoiseView::setAdaptationPanelOpen);
    connect(removeAdaptationButton_, &QToolButton::clicked, this, [this] {
        setFocus(); // before the button is hidden
        setAdaptationPanelOpen(false);
        appContext_.inputs.replaceSources(InputEditor::Role::Noise, {});
    });
    connect(adaptationPanel_, &AdaptationPanel::accepted, this, [this] {
        setAdaptationPanelOpen(false);
        appContext_.inputs.replaceSources(InputEditor::Role::Noise, adaptationPanel_->listCheckedSources());
    });
    connect(adaptationPanel_, &AdaptationPanel::rejected, this, [this] { setAdaptationPanelOpen(false); });
    connect(adaptationPanel_, &AdaptationPanel::checkedSourcesChanged, this, &DenoiseView::showNoiseRanges);
    connect(before_, &MatrixView::rangeMarked, this, [this](TimeRange range) {
        if (const TimeRange rounded = roundToMilliseconds(range); rounded.startSeconds < rounded.endSeconds) {
            adaptationPanel_->addSource({recordingPath_, rounded});
        }
    });
}

void DenoiseView::setAdaptationPanelOpen(bool isOpen) {
    // Qt would move the focus to the next button as Tab does, and Space would then click it instead of playing.
    if (!isOpen && isVisible() && adaptationPanel_->isAncestorOf(window()->focusWidget())) {
        setFocus();
    }
    adaptButton_->setChecked(isOpen);
    adaptationPanel_->setVisible(isOpen);
    before_->setRangeMarking(isOpen);
    if (isOpen) {
        adaptationPanel_->resetSources(session().document().inputs().noise);
        showAnalysis();
    }
    showNoiseRanges();
}

void DenoiseView::showRequest() {
    const Request& request = session().document().request();
    const std::filesystem::path path = request.inputs.mixture.value_or(AudioFileRef()).path;
    const bool canAdapt = canAdaptModel(request);
    if (std::exchange(recordingPath_, path) != path || !canAdapt) {
        setAdaptationPanelOpen(false);
    }
    name_->setText(formatPath(path.filename()));
    attenuation_->setValue(attenuation_->parameter().get(request.settings));
    modelStatus_->setText(formatModelStatus(session()));
    adaptButton_->setVisible(canAdapt);
    removeAdaptationButton_->setVisible(canAdapt && !request.inputs.noise.empty());
    exportButton_->setEnabled(request.canSeparate());
    showNoiseRanges();
}

void DenoiseView::showState() {
    modelStatus_->setText(formatModelStatus(session()));
    const bool isWorking = session().state() == Session::State::Working;
    for (MatrixView* plot : {before_, after_}) {
        plot->setHint(isWorking ? tr("Removing the noise…") : tr("There is no result."));
    }
}

void DenoiseView::showResult() {
    const SnapshotPtr& result = session().snapshot();
    setHeatmapIfChanged(*before_, makeMixtureHeatmap(*result));
    showAfterPlot();
    strip_->showResult(*result);
    strip_->showSelectedRange();
    adaptationPanel_->setResult(result);
    updateAnalysis();
}

bool DenoiseView::isPlayingRemovedSound() const {
    return appContext_.playback.activeTrack() == PlaybackController::Noise;
}

void DenoiseView::showAfterPlot() {
    const Snapshot& result = *session().snapshot();
    const bool showsNoise = isPlayingRemovedSound();
    after_->setTitle(showsNoise ? tr("Removed sound") : tr("After"));
    after_->setExportDisabledReason(getExportError(result));
    setHeatmapIfChanged(*after_, makeTrackHeatmap(result, showsNoise ? &Separation::noise : &Separation::speech));
}

void DenoiseView::updateAnalysis() {
    const SnapshotPtr& result = session().snapshot();
    const SnapshotPtr previous = std::exchange(analyzedResult_, result);
    if (previous && previous->unlimitedSeparation == result->unlimitedSeparation &&
        previous->spectra == result->spectra) {
        return; // only the attenuation limit has changed
    }
    // The estimate of the same audio stays visible, so that the label does not flicker.
    if (!result->unlimitedSeparation || !previous || previous->spectra != result->spectra) {
        analysis_.reset();
        snr_->clear();
    }
    if (!result->unlimitedSeparation) {
        analysisRunner_.cancel();
        return;
    }
    analysisRunner_.start([result](const TaskContext&) { return analyzeNoise(*result); },
                          [this](NoiseAnalysis analysis) {
                              analysis_ = std::move(analysis);
                              showAnalysis();
                          });
}

void DenoiseView::showAnalysis() {
    const std::optional<AudioFileRef>& recording = analyzedResult_->request.inputs.mixture;
    if (!analysis_ || !recording) {
        return;
    }
    const QString snrText = formatSnrEstimate(analysis_->snrDb);
    snr_->setText(recording->range ? tr("%1, in the selected time range").arg(snrText) : snrText);
    if (!adaptationPanel_->isHidden() && recording->path == recordingPath_) {
        adaptationPanel_->addPauses(recordingPath_, analysis_->pauses);
    }
}

void DenoiseView::showNoiseRanges() {
    before_->setRanges(adaptationPanel_->isHidden()
                           ? appContext_.inputs.noiseMarks()
                           : listTimeRanges(adaptationPanel_->listCheckedSources(), recordingPath_),
                       getNoiseMarkColor());
}

void DenoiseView::showPlayhead() {
    for (MatrixView* plot : {before_, after_, &strip_->plot()}) {
        plot->setPlayhead(appContext_.playback.playhead());
    }
}

} // namespace sunder
