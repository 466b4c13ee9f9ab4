#include "app/views/common/loop_bar.h"

#include "app/audio/player.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace sunder {

LoopBar::LoopBar(Player& player) : player_(player) {
    setAccessibleName(tr("Position and loop"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&player, &Player::positionChanged, this, qOverload<>(&QWidget::update));
}

TimeRange LoopBar::loopRange() const {
    return player_.range().value_or(TimeRange{0, player_.durationSeconds()});
}

void LoopBar::setLoop(double fromSeconds, double toSeconds) {
    const double duration = player_.durationSeconds();
    const double length = std::min(duration, std::max(minLoopSeconds, std::abs(toSeconds - fromSeconds)));
    const double start = std::min({fromSeconds, toSeconds, duration - length});
    player_.setRange(TimeRange{start, start + length});
    update();
}

void LoopBar::setLoopStartAtPlayhead() {
    setLoop(player_.positionSeconds(), loopRange().endSeconds);
}

void LoopBar::setLoopEndAtPlayhead() {
    setLoop(loopRange().startSeconds, player_.positionSeconds());
}

void LoopBar::clearLoop() {
    player_.setRange({});
    update();
}

double LoopBar::mapXToSeconds(double x) const {
    return std::clamp(x / width(), 0.0, 1.0) * player_.durationSeconds();
}

void LoopBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const QRectF groove(0, 6, width(), height() - 12);
    painter.fillRect(groove, palette().mid());
    if (player_.durationSeconds() == 0) {
        return;
    }
    const auto mapSecondsToX = [&](double seconds) { return (width() - 2) * seconds / player_.durationSeconds(); };
    if (player_.range()) {
        const double left = mapSecondsToX(loopRange().startSeconds);
        painter.fillRect(QRectF(left, groove.top(), mapSecondsToX(loopRange().endSeconds) - left + 2, groove.height()),
                         palette().highlight());
    }
    painter.fillRect(QRectF(mapSecondsToX(player_.positionSeconds()), 0, 2, height()), palette().windowText());
}

void LoopBar::mousePressEvent(QMouseEvent* event) {
    pressX_ = event->position().x();
    dragging_ = false;
}

void LoopBar::mouseMoveEvent(QMouseEvent* event) {
    dragging_ = dragging_ || std::abs(event->position().x() - pressX_) >= QApplication::startDragDistance();
    if (dragging_) {
        setLoop(mapXToSeconds(pressX_), mapXToSeconds(event->position().x()));
    }
}

void LoopBar::mouseReleaseEvent(QMouseEvent* event) {
    if (dragging_) {
        return;
    }
    const double seconds = mapXToSeconds(event->position().x());
    if (seconds < loopRange().startSeconds || seconds > loopRange().endSeconds) {
        clearLoop();
    }
    player_.seek(seconds);
}

} // namespace sunder
