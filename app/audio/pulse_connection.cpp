#include "app/audio/pulse_connection.h"

#include <QDeadlineTimer>

#include <pulse/pulseaudio.h>

#include <chrono>

namespace sunder {
namespace {

using namespace std::chrono_literals;

constexpr auto serverTimeout = 10s;
constexpr std::chrono::microseconds cancellationInterval = 50ms;

void closeContext(pa_context* context) {
    pa_context_disconnect(context);
    pa_context_unref(context);
}

template <typename Info>
void appendDevice(pa_context*, const Info* info, int, void* devices) {
    if (info == nullptr) {
        return;
    }
    if constexpr (std::is_same_v<Info, pa_source_info>) {
        if (info->monitor_of_sink != PA_INVALID_INDEX) {
            return;
        }
    }
    static_cast<std::vector<AudioDevice>*>(devices)->push_back({info->name, info->description});
}

} // namespace

PulseConnection::PulseConnection(std::function<bool()> isCancelled)
    : isCancelled_(std::move(isCancelled)), mainLoop_(pa_mainloop_new(), pa_mainloop_free),
      context_(mainLoop_ ? pa_context_new(pa_mainloop_get_api(mainLoop_.get()), "Sunder") : nullptr, closeContext) {
    if (context_ && pa_context_connect(context(), nullptr, PA_CONTEXT_NOFLAGS, nullptr) >= 0) {
        waitUntil([this] { return isReady(); });
    }
}

bool PulseConnection::isReady() const {
    return context_ && pa_context_get_state(context()) == PA_CONTEXT_READY;
}

std::vector<AudioDevice> PulseConnection::listDevices(AudioDirection direction) {
    std::vector<AudioDevice> devices;
    if (isReady()) {
        waitForOperation(direction == AudioDirection::Output
                             ? pa_context_get_sink_info_list(context(), appendDevice<pa_sink_info>, &devices)
                             : pa_context_get_source_info_list(context(), appendDevice<pa_source_info>, &devices));
    }
    return devices;
}

QString PulseConnection::queryDefaultDevice(AudioDirection direction) {
    using SinkAndSource = std::pair<QString, QString>;
    const auto storeDefaults = [](pa_context*, const pa_server_info* info, void* output) {
        if (info != nullptr) {
            *static_cast<SinkAndSource*>(output) = {info->default_sink_name, info->default_source_name};
        }
    };
    SinkAndSource defaults;
    if (isReady()) {
        waitForOperation(pa_context_get_server_info(context(), storeDefaults, &defaults));
    }
    return direction == AudioDirection::Output ? defaults.first : defaults.second;
}

void PulseConnection::dispatch() {
    while (isReady() && pa_mainloop_iterate(mainLoop_.get(), 0, nullptr) > 0) {
    }
}

bool PulseConnection::waitUntil(const std::function<bool()>& condition) {
    pa_mainloop* loop = mainLoop_.get();
    for (const QDeadlineTimer deadline(serverTimeout); !condition();) {
        if (!PA_CONTEXT_IS_GOOD(pa_context_get_state(context())) || deadline.hasExpired() || isCancelled_() ||
            pa_mainloop_prepare(loop, cancellationInterval.count()) < 0 || pa_mainloop_poll(loop) < 0 ||
            pa_mainloop_dispatch(loop) < 0) {
            pa_context_disconnect(context()); // cancels pending operations, whose callbacks write to a caller's stack
            return false;
        }
    }
    return true;
}

void PulseConnection::waitForOperation(pa_operation* operation) {
    if (operation != nullptr) {
        waitUntil([operation] { return pa_operation_get_state(operation) != PA_OPERATION_RUNNING; });
        pa_operation_unref(operation);
    }
}

} // namespace sunder
