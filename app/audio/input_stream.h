#pragma once

#include "app/audio/pulse_stream.h"
#include "core/audio/audio.h"

#include <QTimer>

#include <memory>

namespace sunder {

/// The audio-thread part of a Recorder. Owns the recording buffer and the input stream.
class InputStream : public QObject {
    Q_OBJECT

public:
    InputStream();

    void start(int rateHz, Index maxLength);
    void finish();

Q_SIGNALS:
    void levelChanged(float peak, double seconds);
    void finished(std::shared_ptr<const sunder::Audio> recording);
    void failed(const QString& message);

private:
    void readSource();
    void poll();

    std::unique_ptr<PulseStream> source_;
    QTimer timer_{this};
    Audio recording_; ///< start() allocates `maxLength` samples
    Index length_ = 0;
    Index lengthReported_ = 0;
};

} // namespace sunder
