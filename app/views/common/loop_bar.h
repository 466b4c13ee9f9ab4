#pragma once

#include "core/audio/audio.h"

#include <QWidget>

namespace sunder {

class Player;

/// A timeline without a waveform or time labels. A click seeks, and a drag selects the time range to play.
class LoopBar : public QWidget {
    Q_OBJECT

public:
    /// ITU-R BS.1534-3 section 5.3.
    static constexpr double minLoopSeconds = 0.5;

    explicit LoopBar(Player& player);

    void setLoopStartAtPlayhead();
    void setLoopEndAtPlayhead();
    void clearLoop();

    [[nodiscard]] QSize sizeHint() const override { return {200, 24}; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    /// Extends the range to minLoopSeconds if it is shorter.
    void setLoop(double fromSeconds, double toSeconds);
    [[nodiscard]] TimeRange loopRange() const;
    [[nodiscard]] double mapXToSeconds(double x) const;

    Player& player_;
    double pressX_ = 0;
    bool dragging_ = false;
};

} // namespace sunder
