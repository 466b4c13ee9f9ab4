#pragma once

#include "app/audio/recorder.h"
#include "app/session/job_runner.h"
#include "core/features/analysis/reconstruction.h"
#include "core/features/lessons/sounds.h"

#include <QWidget>

class QGridLayout;
class QProgressBar;
class QPushButton;

namespace sunder {

class ElidedLabel;

/// Replaces the demo speech or noise with a student's file or microphone recording. The microphone is open only from a
/// click on Record until Stop is clicked, the maximum duration is reached or this bar is hidden.
class UserAudioBar : public QWidget {
    Q_OBJECT

public:
    explicit UserAudioBar(Pipeline& pipeline, QWidget* parent = nullptr);

    /// Validates `file` and uses it for `source`. nullopt restores the demo audio.
    void setAudioFile(Source source, const std::optional<std::filesystem::path>& file);

    [[nodiscard]] bool isIdle() const { return !runner_.isBusy(); }

Q_SIGNALS:
    void changed(const sunder::Inputs& inputs);
    void failed(const QString& message);
    void recordingStarted();

protected:
    void hideEvent(QHideEvent* event) override;

private:
    struct Row {
        ElidedLabel* name = nullptr;
        QProgressBar* level = nullptr;
        QPushButton* record = nullptr;
        QPushButton* open = nullptr;
        QPushButton* demo = nullptr;
    };

    void addRow(QGridLayout& grid, Source source);
    void loadAudio(Source source, const std::optional<std::filesystem::path>& file,
                   std::shared_ptr<const Audio> recording);
    void toggleRecording(Source source);
    void showLevel(float peak, double seconds);
    void updateControls();

    Pipeline& pipeline_;
    UserAudio userAudio_;
    PerSource<Row> rows_;
    Source recordedSource_ = Source::Speech;
    Recorder recorder_;
    JobRunner runner_;
};

} // namespace sunder
