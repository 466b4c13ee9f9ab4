#pragma once

#include <stop_token>
#include <thread>

namespace sunder::cli {

/// Converts SIGINT (Ctrl-C), SIGTERM and SIGHUP into a stop request. A second delivery of the same signal terminates
/// the process immediately. A process may have only one instance.
class InterruptHandler {
public:
    InterruptHandler();
    ~InterruptHandler();
    InterruptHandler(const InterruptHandler&) = delete;
    InterruptHandler& operator=(const InterruptHandler&) = delete;

    [[nodiscard]] std::stop_token getStopToken() const { return source_.get_token(); }

    /// Raises the received signal again, if there was one, so that a calling script stops too.
    static void reraiseSignal();

private:
    std::stop_source source_;
    std::jthread watcher_;
};

} // namespace sunder::cli
