#pragma once

#include "app/session/job_runner.h"
#include "core/features/listening/abx_session.h"

#include <QWidget>

#include <array>
#include <optional>

class QLabel;
class QPushButton;
class QStackedLayout;

namespace sunder {

class TrialPanel;
struct Response;

/// A blind ABX test of two loudness-matched tracks. It ends with the exact p-value, and saves nothing. It has its own
/// player, so the caller must pause any other. While focused, it handles the keys A, B, X, 1, 2, Space, L, [, ] and
/// Enter before the window's shortcuts.
class QuickAbx : public QWidget {
    Q_OBJECT

public:
    struct Sound {
        QString name;        ///< shown only with the result
        PlaybackTrack track; ///< time-aligned with the other track; its gain is overwritten
    };

    explicit QuickAbx(QWidget* parent = nullptr);

    /// Starts a new test with a new random order. Playback starts only on user input. p <= 0.05 requires 9 correct
    /// responses in 10 trials, or 12 in 16.
    void start(const Sound& a, const Sound& b, int rateHz, int trialCount = 16);

    /// False while the loudness is being matched.
    [[nodiscard]] bool isSettled() const { return !runner_.isBusy(); }

Q_SIGNALS:
    void finished(int correctCount, int trialCount, double pValue);

private:
    void restart();
    void presentTrial();
    void handleResponse(const Response& response);
    void showResult(const QString& text);
    void showPage(QWidget* page);

    QStackedLayout* pages_;
    TrialPanel* panel_;
    QLabel* resultLabel_;
    QPushButton* restartButton_;
    std::array<QString, 2> names_;
    TrackSet matchedTracks_;
    int trialCount_ = 0;
    std::optional<AbxSession> session_;
    JobRunner runner_;
};

} // namespace sunder
