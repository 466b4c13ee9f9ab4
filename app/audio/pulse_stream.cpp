#include "app/audio/pulse_stream.h"

#include <QThread>

#include <pulse/pulseaudio.h>

#include <algorithm>
#include <cstring>

namespace sunder {
namespace {

constexpr pa_usec_t outputBufferMicroseconds = 100'000;
constexpr pa_usec_t inputFragmentMicroseconds = 20'000;

/// Empty if no device of that direction is connected.
QString resolveDevice(PulseConnection& connection, AudioDirection direction) {
    const std::vector<AudioDevice> devices = connection.listDevices(direction);
    if (devices.empty()) {
        return {}; // without a microphone, the default input is the monitor of an output
    }
    const QString selectedId = getSelectedAudioDevice(direction);
    return std::ranges::contains(devices, selectedId, &AudioDevice::id) ? selectedId
                                                                        : connection.queryDefaultDevice(direction);
}

} // namespace

PulseStream::PulseStream(AudioDirection direction, int rateHz, int channelCount)
    : connection_([] { return QThread::currentThread()->isInterruptionRequested(); }),
      deviceId_(resolveDevice(connection_, direction)), stream_(nullptr, pa_stream_unref) {
    const pa_sample_spec format{PA_SAMPLE_FLOAT32NE, static_cast<std::uint32_t>(rateHz),
                                static_cast<std::uint8_t>(channelCount)};
    if (deviceId_.isEmpty() || pa_sample_spec_valid(&format) == 0) {
        return;
    }
    const bool isOutput = direction == AudioDirection::Output;
    pa_channel_map channelMap{};
    pa_channel_map_init_extend(&channelMap, channelCount, PA_CHANNEL_MAP_WAVEEX);
    stream_.reset(pa_stream_new(connection_.context(), isOutput ? "Playback" : "Recording", &format, &channelMap));
    if (!stream_) {
        return;
    }
    constexpr auto serverDefault = std::numeric_limits<std::uint32_t>::max();
    const pa_buffer_attr buffer{
        .maxlength = serverDefault,
        .tlength = static_cast<std::uint32_t>(pa_usec_to_bytes(outputBufferMicroseconds, &format)),
        .prebuf = serverDefault,
        .minreq = serverDefault,
        .fragsize = static_cast<std::uint32_t>(pa_usec_to_bytes(inputFragmentMicroseconds, &format))};
    // Without DONT_MOVE the server would continue on the speakers when headphones are unplugged.
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the enumeration is a set of bit flags
    const auto flags = static_cast<pa_stream_flags_t>(PA_STREAM_DONT_MOVE | PA_STREAM_ADJUST_LATENCY |
                                                      PA_STREAM_AUTO_TIMING_UPDATE | PA_STREAM_INTERPOLATE_TIMING);
    const QByteArray device = deviceId_.toUtf8();
    const int status =
        isOutput ? pa_stream_connect_playback(stream_.get(), device.constData(), &buffer, flags, nullptr, nullptr)
                 : pa_stream_connect_record(stream_.get(), device.constData(), &buffer, flags);
    if (status >= 0) {
        connection_.waitUntil([this] { return pa_stream_get_state(stream_.get()) != PA_STREAM_CREATING; });
    }
}

bool PulseStream::isOpen() const {
    return stream_ && pa_stream_get_state(stream_.get()) == PA_STREAM_READY;
}

std::size_t PulseStream::getWritableSampleCount() const {
    return isOpen() ? pa_stream_writable_size(stream_.get()) / sizeof(float) : 0;
}

void PulseStream::writeSamples(std::span<const float> samples) {
    if (!samples.empty()) {
        pa_stream_write(stream_.get(), samples.data(), samples.size_bytes(), nullptr, 0, PA_SEEK_RELATIVE);
        connection_.dispatch();
    }
}

qint64 PulseStream::getPlayedMicroseconds() const {
    pa_usec_t played = 0;
    return pa_stream_get_time(stream_.get(), &played) == 0 ? static_cast<qint64>(played) : 0;
}

std::size_t PulseStream::readSamples(std::span<float> samples) {
    std::size_t readCount = 0;
    const void* fragment = nullptr;
    std::size_t byteCount = 0;
    while (isOpen() && pa_stream_peek(stream_.get(), &fragment, &byteCount) == 0 && byteCount > 0) {
        const std::span target =
            samples.subspan(readCount, std::min(byteCount / sizeof(float), samples.size() - readCount));
        if (fragment == nullptr) {
            std::ranges::fill(target, 0.0F); // a hole in the server's buffer
        } else if (!target.empty()) {
            std::memcpy(target.data(), fragment, target.size_bytes());
        }
        readCount += target.size();
        pa_stream_drop(stream_.get());
    }
    return readCount;
}

} // namespace sunder
