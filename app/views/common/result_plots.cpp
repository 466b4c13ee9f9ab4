#include "app/views/common/result_plots.h"

#include "app/views/common/score_rows.h"
#include "core/dsp/stft.h"
#include "widgets/plots/waveform_plot.h"
#include "widgets/text.h"

#include <QGridLayout>

namespace sunder {
namespace {

HeatmapData makeResultMaskHeatmap(const Snapshot& result) {
    if (!result.separation) {
        return {};
    }
    const MatrixPtr mask(result.separation, &result.separation->estimate.mask);
    return shiftToRecordingTime(makeMaskHeatmap(mask, result.spectra->mixture->rateHz), result);
}

/// The mixture's gray, with less contrast against the background, so that the speech is distinct in front of it.
ThemedColor getMixtureWaveformColor() {
    const ThemedColor color = getThemedColor(ColorRole::Mixture);
    return {color.light.lighter(175), color.dark.darker(175)};
}

} // namespace

HeatmapData makeTrackHeatmap(const Snapshot& result, Track Separation::* track) {
    if (!result.separation) {
        return {};
    }
    const MatrixPtr values(result.separation, &(*result.separation.*track).magnitudes);
    const MatrixPtr scale(result.spectra, &result.spectra->magnitudes);
    return shiftToRecordingTime(makeSpectrogramHeatmap(values, result.spectra->mixture->rateHz, scale), result);
}

HeatmapData makeMixtureHeatmap(const Snapshot& result) {
    if (!result.spectra) {
        return {};
    }
    const MatrixPtr values(result.spectra, &result.spectra->magnitudes);
    return shiftToRecordingTime(makeSpectrogramHeatmap(values, result.spectra->mixture->rateHz), result);
}

HeatmapData shiftToRecordingTime(HeatmapData heatmap, const Snapshot& result) {
    heatmap.columns.first += getRecordingOffsetSeconds(result);
    return heatmap;
}

QString getExportError(const Snapshot& result) {
    return result.request.quality == Quality::Preview ? ResultPlots::tr("This is a preview. Wait for the full result.")
                                                      : QString();
}

ResultPlots::ResultPlots(PlaybackController& playback)
    : playback_(playback), grid_(new QGridLayout(this)), waveform_(new WaveformPlot(tr("Waveform"), this)) {
    const std::array names{"mixture", "speech", "pinnedSpeech", "noise", "mask", "pinnedMask", "reference"};
    grid_->setContentsMargins({});
    grid_->setSpacing(4);
    for (int plotIndex = 0; plotIndex < PlotCount; ++plotIndex) {
        MatrixView* plot = plots_[plotIndex] = new StackedMatrixView({}, this);
        plot->setObjectName(names[plotIndex]);
        plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        connect(plot, &MatrixView::clicked, this,
                [this, plotIndex](double seconds) { selectTrackAndSeek(PlotIndex(plotIndex), seconds); });
    }
    MatrixView::link({plots_.begin(), plots_.end()});
    plots_[Mixture]->setTitle(tr("Mixture"));
    plots_[Mixture]->setHint(tr("The recording, or the test speech mixed with the test noise."));
    plots_[Speech]->setHint(tr("The speech that the model finds in the mixture."));
    plots_[Noise]->setHint(tr("The noise that the model removes."));
    plots_[Mask]->setHint(tr("The fraction of each time-frequency bin that is assigned to the speech."));
    plots_[Reference]->setTitle(tr("Clean reference"));
    connectWaveform();
    arrangePlots(false, false);
    connect(&referenceRunner_, &JobRunner::failed, plots_[Reference], &Plot::setHint);
}

void ResultPlots::connectWaveform() {
    waveform_->setObjectName("waveform");
    waveform_->setHint(tr("The mixture's waveform, with the speech in front of it."));
    waveform_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    waveform_->setMinimumHeight(11 * fontMetrics().height() / 2);
    connect(waveform_, &WaveformPlot::clicked, &playback_, &PlaybackController::seek);
    connect(waveform_, &WaveformPlot::zoomed, this, [this](std::optional<Extent> seconds) {
        // The spectrograms extend a little past the samples, so all of the waveform means all of them.
        constexpr Extent unlimitedSeconds{0, 1e9};
        mixture().setVisibleColumns(seconds.value_or(unlimitedSeconds));
    });
    connect(&mixture(), &Plot::changed, this, [this] {
        if (!mixture().isEmpty()) {
            waveform_->setVisibleSeconds(mixture().visibleColumns());
        }
    });
}

// With a reference:            Without one:
//   Mixture    Waveform ....     Waveform ...........
//   Reference  Speech   Pin      Mixture  Speech  Pin
//   Noise      Mask     Pin      Noise    Mask    Pin
// A fourth column would be illegible in a window of 1280 pixels.
void ResultPlots::arrangePlots(bool hasReference, bool hasComparison) {
    if (std::exchange(arrangement_, std::pair(hasReference, hasComparison)) == std::pair(hasReference, hasComparison)) {
        return;
    }
    while (grid_->count() > 0) {
        delete grid_->takeAt(0);
    }
    const int firstWaveformColumn = hasReference ? 1 : 0;
    grid_->addWidget(waveform_, 0, firstWaveformColumn, 1, (hasComparison ? 3 : 2) - firstWaveformColumn);
    grid_->addWidget(plots_[Mixture], hasReference ? 0 : 1, 0);
    grid_->addWidget(plots_[Reference], 1, 0);
    for (const PlotIndex plotIndex : {Speech, PinnedSpeech, Noise, Mask, PinnedMask}) {
        grid_->addWidget(plots_[plotIndex], 1 + plotIndex / 3, plotIndex % 3);
    }
    plots_[Reference]->setVisible(hasReference);
    plots_[PinnedSpeech]->setVisible(hasComparison);
    plots_[PinnedMask]->setVisible(hasComparison);
    // The last row is higher by its time labels.
    for (int index = 0; const int stretch : hasReference ? std::array{9, 9, 11} : std::array{5, 11, 13}) {
        grid_->setRowStretch(index, stretch);
        grid_->setColumnStretch(index, index < 2 || hasComparison ? 1 : 0);
        ++index;
    }
}

void ResultPlots::showWaveform(const Snapshot& result) {
    std::vector<Waveform> waveforms;
    if (result.spectra) {
        const MixturePtr& source = result.spectra->mixture;
        waveforms.push_back({tr("Mixture"), getMixtureWaveformColor(), {source, &source->samples}});
    }
    if (result.separation) {
        waveforms.push_back(
            {tr("Speech"), getThemedColor(ColorRole::Speech), {result.separation, &result.separation->speech.samples}});
    }
    const QString exportError = result.separation ? getExportError(result) : QString();
    const QString title = result.separation ? tr("Waveform: speech over mixture") : tr("Waveform");
    waveform_->setTitle(exportError.isEmpty() ? title : title + tr(" (preview)"));
    waveform_->setExportDisabledReason(exportError);
    waveform_->setWaveforms(std::move(waveforms), result.spectra ? result.spectra->mixture->rateHz : 1,
                            getRecordingOffsetSeconds(result));
    if (result.spectra) {
        waveform_->setVisibleSeconds(mixture().visibleColumns());
    }
}

void ResultPlots::showReference(const SnapshotPtr& result) {
    if (!result->spectra || !result->spectra->mixture->speech) {
        referenceRunner_.cancel();
        plots_[Reference]->clear();
        return;
    }
    referenceRunner_.start(
        [spectra = result->spectra](const TaskContext&) {
            return std::make_shared<const Matrix>(computeMagnitudes(spectra->speechSpectrum));
        },
        [this, result](const MatrixPtr& values) {
            const MatrixPtr scale(result->spectra, &result->spectra->magnitudes);
            plots_[Reference]->setHeatmap(
                shiftToRecordingTime(makeSpectrogramHeatmap(values, result->spectra->mixture->rateHz, scale), *result));
        });
}

void ResultPlots::showResult(const SnapshotPtr& result) {
    const QString exportError = result->separation ? getExportError(*result) : QString();
    QString titleSuffix;
    if (result->separation) {
        titleSuffix = exportError.isEmpty() ? ": " + formatRequestSummary(result->request) : tr(" (preview)");
    }
    const auto show = [&](PlotIndex plotIndex, const QString& title, HeatmapData heatmap) {
        plots_[plotIndex]->setTitle(title + titleSuffix);
        plots_[plotIndex]->setExportDisabledReason(exportError);
        plots_[plotIndex]->setHeatmap(std::move(heatmap));
    };
    // Skip redrawing an unchanged mixture, to leave CPU time for the previews during a drag.
    if (HeatmapData heatmap = makeMixtureHeatmap(*result);
        heatmap.values != mixture().heatmap().values || heatmap.columns != mixture().heatmap().columns) {
        mixture().setHeatmap(std::move(heatmap));
        showReference(result);
    }
    spectra_ = result->spectra;
    showWaveform(*result);
    for (const PlotIndex plotIndex : {Mixture, Reference, Speech, PinnedSpeech}) {
        plots_[plotIndex]->setHorizontalLabelsVisible(!result->separation);
    }
    show(Speech, tr("Speech"), makeTrackHeatmap(*result, &Separation::speech));
    show(Noise, tr("Noise"), makeTrackHeatmap(*result, &Separation::noise));
    show(Mask, tr("Mask"), makeResultMaskHeatmap(*result));
}

void ResultPlots::showComparison(const PinnedResult* pinned, int pinIndex) {
    pinIndex_ = pinIndex;
    arrangePlots(spectra_ && spectra_->mixture->speech, pinned != nullptr);
    const Snapshot emptySnapshot;
    const bool hasResult = pinned != nullptr && pinned->snapshot && pinned->snapshot->spectra && spectra_ &&
                           pinned->snapshot->spectra->mixture->id == spectra_->mixture->id;
    const Snapshot& result = hasResult ? *pinned->snapshot : emptySnapshot;
    const auto show = [&](PlotIndex plotIndex, const QString& title, HeatmapData heatmap) {
        MatrixView& plot = *plots_[plotIndex];
        if (pinned != nullptr) {
            plot.setTitle(title.arg(pinned->name + formatLagSuffix(result)));
            plot.setHint(pinned->error.isEmpty() ? tr("The pin has no result for this mixture yet.")
                                                 : tr("No result: %1").arg(pinned->error));
        }
        if (heatmap.values != plot.heatmap().values) {
            plot.setHeatmap(std::move(heatmap));
        }
    };
    show(PinnedSpeech, tr("Speech: %1"), makeTrackHeatmap(result, &Separation::speech));
    show(PinnedMask, tr("Mask: %1"), makeResultMaskHeatmap(result));
}

void ResultPlots::showPlayhead(std::optional<double> seconds) {
    for (MatrixView* plot : plots_) {
        plot->setPlayhead(seconds);
    }
    waveform_->setPlayhead(seconds);
}

void ResultPlots::selectTrackAndSeek(PlotIndex plotIndex, double seconds) {
    const int pinned = PlaybackController::FirstPin + pinIndex_;
    const std::array<int, PlotCount> tracks{PlaybackController::Mixture,  PlaybackController::Speech, pinned,
                                            PlaybackController::Noise,    PlaybackController::Speech, pinned,
                                            PlaybackController::Reference};
    playback_.selectTrack(tracks[plotIndex]);
    playback_.seek(seconds);
}

} // namespace sunder
