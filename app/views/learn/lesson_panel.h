#pragma once

#include "app/views/common/view.h"
#include "app/views/learn/scene_plots.h"

class QBoxLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace sunder {

class ClipButton;
class NoticeBar;
class ParameterControl;

/// An interactive lesson panel: controls, plots, readouts and playback buttons. It computes only while it is visible.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    /// Uses the demo audio if `inputs` is nullopt.
    LessonPanel(const ViewContext& context, PanelConfig setup, std::optional<Inputs> inputs);

    /// The current configuration, including the student's changes.
    [[nodiscard]] const PanelConfig& config() const { return config_; }
    [[nodiscard]] const Scene& scene() const { return *scene_; }
    [[nodiscard]] bool isIdle() const;

    void setInputs(std::optional<Inputs> inputs);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeControls();
    void applyEdit(const ScenePlots::Edit& change);
    void computeSceneIfStale();
    void showScene(std::shared_ptr<const Scene> scene);
    void makeButtons();

    ViewContext context_;
    PanelConfig config_;
    std::optional<Inputs> inputs_;
    std::shared_ptr<const Scene> scene_ = std::make_shared<const Scene>();
    std::vector<ParameterControl*> controls_;
    NoticeBar* notices_;
    ScenePlots* plots_;
    QLabel* readoutLabel_;
    QProgressBar* progress_;
    QBoxLayout* buttonRow_;
    std::vector<ClipButton*> clipButtons_;
    std::vector<QPushButton*> buttons_;
    bool isStale_ = true;
    JobRunner runner_;
};

} // namespace sunder
