#include "app/audio/input_stream.h"

#include "app/audio/audio_thread.h"

#include <chrono>

namespace sunder {

InputStream::InputStream() {
    using namespace std::chrono_literals;
    timer_.setInterval(33ms);
    connect(&timer_, &QTimer::timeout, this, &InputStream::poll);
}

void InputStream::start(int rateHz, Index maxLength) {
    source_ = std::make_unique<PulseStream>(AudioDirection::Input, rateHz, 1);
    if (!source_->isOpen()) {
        source_.reset();
        Q_EMIT failed(tr("No microphone was found. Connect one and try again."));
        return;
    }
    recording_ = {.rateHz = rateHz, .samples = Matrix(maxLength, 1)};
    length_ = lengthReported_ = 0;
    timer_.start();
}

void InputStream::finish() {
    if (source_ == nullptr) {
        return;
    }
    readSource();
    timer_.stop();
    source_.reset();
    Audio recording = std::exchange(recording_, {});
    if (length_ == 0) {
        Q_EMIT failed(tr("Nothing was recorded: the microphone delivered no samples."));
        return;
    }
    recording.samples.conservativeResize(length_, 1);
    const auto lock = lockAudioQueue();
    Q_EMIT finished(std::make_shared<const Audio>(std::move(recording)));
}

void InputStream::readSource() {
    source_->dispatch();
    length_ += static_cast<Index>(
        source_->readSamples(std::span(recording_.samples.data(), recording_.length()).subspan(length_)));
}

void InputStream::poll() {
    readSource();
    if (length_ > lengthReported_) {
        const float peak =
            recording_.samples.middleRows(lengthReported_, length_ - lengthReported_).cwiseAbs().maxCoeff();
        lengthReported_ = length_;
        Q_EMIT levelChanged(peak, static_cast<double>(length_) / recording_.rateHz);
    }
    if (length_ == recording_.length() || !source_->isOpen()) {
        finish();
    }
}

} // namespace sunder
