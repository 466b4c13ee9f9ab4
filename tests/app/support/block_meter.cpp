#include "tests/app/support/block_meter.h"

#include <QEventLoop>

#include <algorithm>

namespace sunder::test {
namespace {

void repeatUntil(int milliseconds, const std::function<bool()>& step) {
    QEventLoop loop;
    QTimer timer;
    timer.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer, &QTimer::timeout, &loop, [&] {
        if (step()) {
            timer.stop();
            loop.quit();
        }
    });
    timer.start(milliseconds);
    loop.exec();
}

} // namespace

void useOffscreenWithoutDisplay() {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
}

void runUntil(const std::function<bool()>& condition) {
    repeatUntil(1, condition);
}

void runAtFrameRate(int count, const std::function<void(int)>& step) {
    int frame = 0;
    repeatUntil(16, [&] {
        step(frame);
        return ++frame == count;
    });
}

BlockMeter::BlockMeter() {
    timer_.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer_, &QTimer::timeout, &timer_, [this] {
        intervalsMs_.push_back(static_cast<double>(sinceLastTick_.nsecsElapsed()) / 1e6);
        sinceLastTick_.start();
    });
    sinceLastTick_.start();
    timer_.start(1);
}

double BlockMeter::longestMilliseconds() const {
    return std::ranges::max(intervalsMs_);
}

int BlockMeter::countOver(double milliseconds) const {
    return static_cast<int>(
        std::ranges::count_if(intervalsMs_, [=](double intervalMs) { return intervalMs > milliseconds; }));
}

} // namespace sunder::test
