#pragma once

#include "app/session/application_context.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace sunder {

class JumpSlider;

/// Controls for play, loop, position and track selection. Add its actions() to a menu. The playback actions are
/// disabled while the PlaybackController is inactive.
class TransportBar : public QWidget {
    Q_OBJECT

public:
    explicit TransportBar(ApplicationContext& appContext);

protected:
    /// Lets a button or combo box that was focused with Tab receive Space, which is otherwise the play shortcut.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void makeActions();
    void makeTrackActions();
    QToolButton* addButton(QAction* action);
    void selectAdjacentPin(int step);
    void refresh();
    void showTrackButtons();
    void showPosition();

    ApplicationContext& appContext_;
    QAction* play_ = nullptr;
    QAction* loop_ = nullptr;
    std::vector<QAction*> tracks_;           ///< by PlaybackController::Track, for the tracks that have a key
    std::vector<QToolButton*> trackButtons_; ///< by PlaybackController::Track, for the tracks before the pins
    QToolButton* pinButton_ = nullptr;
    JumpSlider* position_;
    QLabel* time_;
    bool isKeyboardFocus_ = false;
};

} // namespace sunder
