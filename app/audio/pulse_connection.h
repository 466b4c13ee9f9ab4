#pragma once

#include "app/audio/audio_devices.h"

#include <functional>
#include <memory>

struct pa_context;
struct pa_mainloop;
struct pa_operation;

namespace sunder {

/// A connection to a PulseAudio or PipeWire server, for use on one thread. Every blocking call has a timeout, after
/// which the connection is closed.
///
/// Qt Multimedia 6.4 is not used: it keeps stale devices after a server restart, blocks indefinitely when it opens one
/// of them, and reports no default input.
class PulseConnection {
public:
    /// Every wait also ends once `isCancelled` returns true.
    explicit PulseConnection(std::function<bool()> isCancelled);

    [[nodiscard]] bool isReady() const;
    [[nodiscard]] pa_context* context() const { return context_.get(); }

    /// Inputs exclude the monitors of outputs. Empty unless isReady().
    std::vector<AudioDevice> listDevices(AudioDirection direction);
    QString queryDefaultDevice(AudioDirection direction);

    /// Processes all pending I/O without blocking.
    void dispatch();

    /// Returns whether `condition` became true before a timeout, a cancellation or the loss of the server.
    bool waitUntil(const std::function<bool()>& condition);

private:
    void waitForOperation(pa_operation* operation);

    std::function<bool()> isCancelled_;
    std::unique_ptr<pa_mainloop, void (*)(pa_mainloop*)> mainLoop_;
    std::unique_ptr<pa_context, void (*)(pa_context*)> context_;
};

} // namespace sunder
