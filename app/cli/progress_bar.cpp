#include "app/cli/progress_bar.h"

#include "app/cli/terminal.h"

#include <algorithm>
#include <cstdio>
#include <format>
#include <utility>

namespace sunder::cli {

using namespace std::chrono_literals;

void ProgressBar::restart() {
    lastDrawTime_ = Clock::now();
    startFraction_ = -1;
}

void ProgressBar::show(std::string_view activity, double fraction) {
    const Clock::time_point now = Clock::now();
    if (now - lastDrawTime_ < 100ms) {
        return;
    }
    lastDrawTime_ = now;
    fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
    if (startFraction_ < 0 || fraction < startFraction_) {
        startFraction_ = fraction;
        startTime_ = now;
    }
    std::string remainingTime;
    if (const std::chrono::duration<double> elapsed = now - startTime_; elapsed > 500ms && fraction > startFraction_) {
        remainingTime = formatClockTime(elapsed.count() * (1 - fraction) / (fraction - startFraction_)) + " left  ";
    }
    constexpr std::size_t width = 24;
    const std::string filled(static_cast<std::size_t>(fraction * width), '#');
    std::string label = replaceControlCharacters(activity);
    std::ranges::replace(label, '\n', ' ');
    // Line wrapping is disabled while drawing, so that a narrow terminal truncates the line instead of scrolling.
    const std::string line = std::format("\r\x1b[?7l[{:-<{}}] {:3.0f}%  {}{}\x1b[K\x1b[?7h", filled, width,
                                         100 * fraction, remainingTime, label);
    std::fputs(line.c_str(), stderr);
    visible_ = true;
}

void ProgressBar::erase() {
    if (std::exchange(visible_, false)) {
        std::fputs("\r\x1b[K", stderr);
    }
}

} // namespace sunder::cli
