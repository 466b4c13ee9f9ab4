#pragma once

#include "app/session/playback_controller.h"
#include "widgets/plots/stacked_matrix_view.h"

class QGridLayout;

namespace sunder {

class WaveformPlot;

/// Plots of the mixture, its waveform and its reference, of the speech, the noise and the mask, and of a pin's speech
/// and mask. They share the zoom and the playhead. A click selects the plot's track and seeks to the clicked time.
class ResultPlots : public QWidget {
    Q_OBJECT

public:
    explicit ResultPlots(PlaybackController& playback);

    void showResult(const SnapshotPtr& result);

    /// `pinIndex` is the index of `pinned`. A null `pinned` hides the comparison. If `pinned` has no result for the
    /// displayed mixture, its plots show the reason. Call it after each showResult().
    void showComparison(const PinnedResult* pinned, int pinIndex);

    void showPlayhead(std::optional<double> seconds);
    [[nodiscard]] MatrixView& mixture() const { return *plots_[Mixture]; }
    [[nodiscard]] bool isBusy() const { return referenceRunner_.isBusy(); }

private:
    enum PlotIndex { Mixture, Speech, PinnedSpeech, Noise, Mask, PinnedMask, Reference, PlotCount };

    void connectWaveform();
    void showWaveform(const Snapshot& result);
    void showReference(const SnapshotPtr& result);
    void arrangePlots(bool hasReference, bool hasComparison);
    void selectTrackAndSeek(PlotIndex plotIndex, double seconds);

    PlaybackController& playback_;
    QGridLayout* grid_;
    WaveformPlot* waveform_;
    std::array<StackedMatrixView*, PlotCount> plots_{};
    MixtureSpectraPtr spectra_;                        ///< of the displayed result
    std::optional<std::pair<bool, bool>> arrangement_; ///< the last arguments of arrangePlots()
    int pinIndex_ = 0;
    JobRunner referenceRunner_;
};

/// The spectrogram of `track`, on the color scale of its mixture. Empty if `result` has no separation.
HeatmapData makeTrackHeatmap(const Snapshot& result, Track Separation::* track);

/// Empty if `result` has no mixture.
HeatmapData makeMixtureHeatmap(const Snapshot& result);

/// Shifts the time axis of `heatmap` so that it is measured from the start of the file of `result`'s mixture.
HeatmapData shiftToRecordingTime(HeatmapData heatmap, const Snapshot& result);

/// The color of the noise ranges on a spectrogram, against which ColorRole::Noise has too little contrast.
inline ThemedColor getNoiseMarkColor() {
    return {Qt::white, Qt::white};
}

/// The reason why a plot of `result` cannot be exported, or an empty string if it can.
QString getExportError(const Snapshot& result);

} // namespace sunder
