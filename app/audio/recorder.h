#pragma once

#include "core/audio/audio.h"

#include <QObject>

#include <memory>

namespace sunder {

class InputStream;

/// Records one channel from the selected microphone, which is open only from start() to the end of the recording. Use
/// it from the GUI thread, which it never blocks.
class Recorder : public QObject {
    Q_OBJECT

public:
    static constexpr double maximumRecordingSeconds = 600;

    explicit Recorder(QObject* parent = nullptr);
    ~Recorder() override;

    /// Starts a recording that stops automatically after `maxSeconds`. Each recording ends with either finished() or
    /// failed().
    void start(int rateHz, double maxSeconds);
    void stop();

    [[nodiscard]] bool isRecording() const { return recording_; }

Q_SIGNALS:
    void recordingChanged(bool recording);

    /// Emitted about 30 times per second. `peak` is the peak since the previous signal (1 is full scale), and `seconds`
    /// is the duration recorded so far.
    void levelChanged(float peak, double seconds);

    /// `recording` is never empty. If the microphone was disconnected, it holds the samples received until then.
    void finished(std::shared_ptr<const sunder::Audio> recording);

    /// `message` is user-facing.
    void failed(const QString& message);

private:
    void setRecording(bool recording);

    InputStream* stream_; ///< lives on the audio thread
    bool recording_ = false;
};

} // namespace sunder
