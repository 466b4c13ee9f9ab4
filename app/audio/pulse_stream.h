#pragma once

#include "app/audio/pulse_connection.h"

#include <span>

struct pa_stream;

namespace sunder {

/// An output or input stream of interleaved 32-bit floats, for use on the audio thread. Each stream has its own
/// connection, so it holds no state from before a server restart. Only the constructor blocks.
class PulseStream {
public:
    /// Opens the selected device, or else the server's default. isOpen() is false if there is neither.
    PulseStream(AudioDirection direction, int rateHz, int channelCount);

    /// Exchanges data and state with the server. Call it regularly, before the functions below.
    void dispatch() { connection_.dispatch(); }

    /// Becomes false when the device or the server disconnects. The stream is never moved to another device.
    [[nodiscard]] bool isOpen() const;
    [[nodiscard]] const QString& deviceId() const { return deviceId_; }

    /// Output: how many samples the server requests, over all channels.
    [[nodiscard]] std::size_t getWritableSampleCount() const;
    void writeSamples(std::span<const float> samples);

    /// Output: the duration that the device has played.
    [[nodiscard]] qint64 getPlayedMicroseconds() const;

    /// Input: moves the recorded samples to `samples`, drops those that do not fit, and returns the count moved.
    std::size_t readSamples(std::span<float> samples);

private:
    PulseConnection connection_;
    QString deviceId_;
    std::unique_ptr<pa_stream, void (*)(pa_stream*)> stream_;
};

} // namespace sunder
