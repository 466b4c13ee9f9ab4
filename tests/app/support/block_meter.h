#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <functional>
#include <vector>

namespace sunder::test {

/// Selects the offscreen platform if there is no display. Call it before constructing the QApplication.
void useOffscreenWithoutDisplay();

/// Runs the event loop until `condition` is true, polling it every millisecond.
void runUntil(const std::function<bool()>& condition);

/// Calls `step` with 0 to `count` - 1 from the event loop, 60 times per second.
void runAtFrameRate(int count, const std::function<void(int)>& step);

/// Measures GUI thread stalls as the intervals between the events of a 1 ms timer, so it includes scheduling delays.
class BlockMeter {
public:
    BlockMeter();

    [[nodiscard]] double longestMilliseconds() const;
    [[nodiscard]] int countOver(double milliseconds) const;

private:
    QTimer timer_;
    QElapsedTimer sinceLastTick_;
    std::vector<double> intervalsMs_{0};
};

} // namespace sunder::test
