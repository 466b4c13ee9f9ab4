#pragma once

#include "app/views/common/view.h"
#include "core/features/project/noise_analysis.h"

class QLabel;
class QPushButton;
class QToolButton;

namespace sunder {

struct ApplicationContext;
class AdaptationPanel;
class MatrixView;
class ParameterControl;
class RecordingStrip;

/// The page of WindowMode::Denoise: the recording before and after, the attenuation limit, adaptation and export.
class DenoiseView : public View {
    Q_OBJECT

public:
    DenoiseView(const ViewContext& context, ApplicationContext& appContext);

    [[nodiscard]] bool isIdle() const override;

protected:
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeHeader();
    QLayout* makePlots();
    QLayout* makeControls();
    void connectAdaptation();
    void setAdaptationPanelOpen(bool isOpen);
    void showRequest();
    void showState();
    void showResult();
    void showAfterPlot();
    void updateAnalysis();
    void showAnalysis();
    void showNoiseRanges();
    void showPlayhead();
    [[nodiscard]] bool isPlayingRemovedSound() const;

    ApplicationContext& appContext_;
    QLabel* name_;
    QLabel* snr_;
    RecordingStrip* strip_;
    MatrixView* before_;
    MatrixView* after_;
    AdaptationPanel* adaptationPanel_;
    ParameterControl* attenuation_;
    QLabel* modelStatus_;
    QToolButton* adaptButton_;
    QToolButton* removeAdaptationButton_;
    QPushButton* exportButton_;

    std::filesystem::path recordingPath_; ///< of the document, at the last showRequest()
    SnapshotPtr analyzedResult_;          ///< the argument of the latest analysis job
    std::optional<NoiseAnalysis> analysis_;
    JobRunner analysisRunner_;
};

} // namespace sunder
