#pragma once

#include <chrono>
#include <string_view>

namespace sunder::cli {

/// A one-line progress bar on standard error, redrawn at most ten times a second. Not thread-safe.
class ProgressBar {
public:
    ProgressBar() = default;
    ~ProgressBar() { erase(); }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// Resets the estimate of the remaining time.
    void restart();

    void show(std::string_view activity, double fraction);

    /// Clears the line for other output.
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point lastDrawTime_ = Clock::now();
    // The rate is measured from the first draw, so that work skipped at the start does not inflate it.
    Clock::time_point startTime_;
    double startFraction_ = -1;
    bool visible_ = false;
};

} // namespace sunder::cli
