#pragma once

#include "app/audio/player.h"
#include "app/audio/pulse_stream.h"
#include "core/features/playback/mixer.h"

#include <QTimer>

#include <array>

namespace sunder {

/// The audio-thread part of a Player. Owns the mixers and the output stream that they render to.
class OutputStream : public QObject {
    Q_OBJECT

public:
    OutputStream();

    Mixer& trackSetMixer() { return trackSetMixer_; }
    Mixer& clipMixer() { return clipMixer_; }

    /// Call after each play, pause or seek. Subsequent signals carry `commandId`.
    void onTransportCommand(int commandId);

    void checkDevice();

Q_SIGNALS:
    /// Reports the position that the device is currently playing.
    void positionPlayed(int commandId, double seconds);

    /// The device has played the last sample, or has failed.
    void ended(int commandId, double trackSetSeconds);
    void deviceChanged(sunder::DeviceState state);
    void deviceChecked(bool ready);
    void deviceReplaced();

private:
    /// The mixer's position at the time a frame was written to the device.
    struct PositionMark {
        qint64 frame = -1;
        int commandId = 0;
        double seconds = 0;
    };

    /// Returns the mixer that is still audible (it may be fading out), else the one that should play, else null.
    Mixer* findActiveMixer();

    void openSink(OutputFormat outputFormat);
    void closeSink();
    void fillSink();
    void fail(DeviceState state);
    void poll();
    void reportPosition(qint64 playedFrame);

    Mixer trackSetMixer_, clipMixer_;
    std::unique_ptr<PulseStream> sink_;
    QString deviceId_;
    QString selectedDeviceId_; ///< getSelectedAudioDevice() when the sink was opened
    std::vector<float> buffer_;
    OutputFormat format_;
    QTimer timer_{this};
    int commandId_ = 0;
    bool endReported_ = true;
    qint64 framesWritten_ = 0;
    qint64 soundEndFrame_ = 0;
    std::array<PositionMark, 1024> marks_; ///< ring buffer that spans more than any device's latency
    std::size_t nextMark_ = 0;
};

} // namespace sunder
