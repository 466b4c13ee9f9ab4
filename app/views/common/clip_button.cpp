#include "app/views/common/clip_button.h"

#include "app/audio/player.h"

#include <QHideEvent>
#include <QPainter>

namespace sunder {

ClipButton::ClipButton(Player& player, const QString& text, QWidget* parent)
    : QPushButton(text, parent), player_(player) {
    setEnabled(false);
    setPlaying(false);
    connect(this, &QPushButton::clicked, this, &ClipButton::togglePlayback);
    connect(&player, &Player::clipPlayingChanged, this, [this](bool playing) {
        if (playing_ && !playing) {
            setPlaying(false);
            Q_EMIT positionChanged(std::nullopt);
        }
    });
    connect(&player, &Player::clipPositionChanged, this, [this](double seconds) {
        if (playing_) {
            Q_EMIT positionChanged(seconds);
        }
    });
}

void ClipButton::setClip(PlaybackTrack clip, int rateHz) {
    clip_ = std::move(clip);
    rateHz_ = rateHz;
    setEnabled(clip_.length > 0);
}

void ClipButton::togglePlayback() {
    const bool wasPlaying = playing_;
    player_.pause(); // also notifies any other ClipButton that its clip has stopped
    if (!wasPlaying) {
        player_.playClip(clip_, rateHz_);
        setPlaying(player_.isPlayingClip());
    }
}

void ClipButton::setPlaying(bool playing) {
    playing_ = playing;
    // Draw the icon here, because Fusion's media icons are black in both themes.
    QPixmap pixmap(48, 48);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(palette().color(QPalette::Active, QPalette::ButtonText));
    painter.drawPolygon(playing ? QPolygon(QRect(8, 10, 28, 28)) : QPolygon({{8, 8}, {38, 24}, {8, 40}}));
    painter.end();
    setIcon(pixmap);
}

void ClipButton::hideEvent(QHideEvent* event) {
    if (playing_ && !event->spontaneous()) {
        player_.pause();
    }
    QPushButton::hideEvent(event);
}

void ClipButton::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        setPlaying(playing_);
    }
    QPushButton::changeEvent(event);
}

} // namespace sunder
