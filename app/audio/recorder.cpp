#include "app/audio/recorder.h"

#include "app/audio/audio_thread.h"
#include "app/audio/input_stream.h"

#include <algorithm>
#include <cmath>

namespace sunder {

Recorder::Recorder(QObject* parent) : QObject(parent), stream_(new InputStream) {
    stream_->moveToThread(getAudioThread());
    connect(stream_, &InputStream::levelChanged, this, &Recorder::levelChanged);
    connect(stream_, &InputStream::finished, this, [this](const std::shared_ptr<const Audio>& recording) {
        lockAudioQueue().unlock();
        setRecording(false);
        Q_EMIT finished(recording);
    });
    connect(stream_, &InputStream::failed, this, [this](const QString& message) {
        setRecording(false);
        Q_EMIT failed(message);
    });
}

Recorder::~Recorder() {
    releaseStream(stream_, this);
}

void Recorder::start(int rateHz, double maxSeconds) {
    if (recording_) {
        return;
    }
    const Index maxLength = std::lround(std::clamp(maxSeconds, 0.0, maximumRecordingSeconds) * rateHz);
    queueStreamCommand(stream_, [rateHz, maxLength](InputStream& stream) { stream.start(rateHz, maxLength); });
    setRecording(true);
}

void Recorder::stop() {
    queueStreamCommand(stream_, [](InputStream& stream) { stream.finish(); });
}

void Recorder::setRecording(bool recording) {
    recording_ = recording;
    Q_EMIT recordingChanged(recording);
}

} // namespace sunder
