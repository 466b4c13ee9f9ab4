#pragma once

#include "core/features/playback/track_set.h"

#include <QPushButton>

namespace sunder {

class Player;

/// Plays a clip once, and stops it when clicked again or hidden. The button is disabled while its clip is empty.
class ClipButton : public QPushButton {
    Q_OBJECT

public:
    ClipButton(Player& player, const QString& text, QWidget* parent = nullptr);

    void setClip(PlaybackTrack clip, int rateHz);
    [[nodiscard]] const PlaybackTrack& clip() const { return clip_; }

Q_SIGNALS:
    /// Reports the playback position for a playhead, and nullopt when playback ends.
    void positionChanged(std::optional<double> seconds);

protected:
    void hideEvent(QHideEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void togglePlayback();
    void setPlaying(bool playing);

    Player& player_;
    PlaybackTrack clip_;
    int rateHz_ = 0;
    bool playing_ = false;
};

} // namespace sunder
