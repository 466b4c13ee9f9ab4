#pragma once

#include "app/audio/player.h"
#include "core/features/listening/trials.h"

#include <QElapsedTimer>
#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QVBoxLayout;

namespace sunder {

class LoopBar;
class TrialForm;

/// Presents one trial to a listener. It receives audio without condition names, so it cannot reveal them. It has its
/// own player. If the audio device is lost, the trial pauses, with its input preserved, until a device is available.
class TrialPanel : public QWidget {
    Q_OBJECT

public:
    struct Page {
        TestKind kind = TestKind::Mushra;
        TrialPhase phase = TrialPhase::Graded;
        int number = 1; ///< 1-based, within the phase
        int count = 1;
        TrackSet trackSet; ///< one track per element of Trial::conditionIndices
    };

    explicit TrialPanel(bool acceptsComments, QWidget* parent = nullptr);

    void presentTrial(Page page);

    /// Re-enables input for the current trial, after its response could not be saved.
    void reopenTrial() { answered_ = false; }

    Player& player() { return player_; }

Q_SIGNALS:
    /// Emitted once per trial. The panel then ignores input until presentTrial() or reopenTrial().
    void answered(const sunder::Response& response);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeTransport();
    QWidget* makePauseNotice();
    void installKeyFilter(QWidget& root);
    [[nodiscard]] std::function<void()> findKeyAction(int key, QObject* focus);
    void playStimulus(int stimulusIndex);
    void togglePlaying();
    void setPaused(const QString& reason);
    void updateMissingInputPrompt();
    void submitResponse();

    Player player_{this};
    QLabel* heading_;
    QLabel* instruction_;
    QWidget* pauseNotice_ = nullptr;
    QLabel* pauseReason_ = nullptr;
    QPushButton* resume_ = nullptr;
    QWidget* body_;
    QVBoxLayout* bodyLayout_;
    TrialForm* form_ = nullptr;
    QCheckBox* looping_ = nullptr;
    LoopBar* loopBar_;
    QLineEdit* comment_;
    QLabel* missingInputLabel_;
    QPushButton* next_;
    QLabel* keyHelp_;
    QElapsedTimer responseTimer_;
    bool answered_ = true;
};

} // namespace sunder
