#pragma once

#include <chrono>

namespace sunder {

/// Limits the rate of a worker's progress reports. Not thread-safe.
class Throttle {
public:
    explicit Throttle(std::chrono::milliseconds interval) : interval_(interval) {}

    /// Returns true on the first call, then at most once per `interval`.
    bool isDue() {
        const auto now = std::chrono::steady_clock::now();
        if (now < next_) {
            return false;
        }
        next_ = now + interval_;
        return true;
    }

private:
    std::chrono::milliseconds interval_;
    std::chrono::steady_clock::time_point next_;
};

} // namespace sunder
