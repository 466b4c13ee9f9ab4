#include "app/audio/output_stream.h"

#include <algorithm>
#include <chrono>

namespace sunder {
namespace {

using namespace std::chrono_literals;

/// The device stays open this long after the last sample, so that playback can restart without delay.
constexpr double deviceCloseDelaySeconds = 1;

constexpr int marksPerSecond = 200;

} // namespace

OutputStream::OutputStream() {
    timer_.setInterval(16ms);
    connect(&timer_, &QTimer::timeout, this, &OutputStream::poll);
}

void OutputStream::onTransportCommand(int commandId) {
    commandId_ = commandId;
    endReported_ = false;
    if (const Mixer* mixer = findActiveMixer(); sink_ == nullptr && mixer != nullptr) {
        openSink(mixer->format());
    }
}

void OutputStream::checkDevice() {
    openSink(trackSetMixer_.format().rateHz > 0 ? trackSetMixer_.format() : OutputFormat{.rateHz = 48000});
    Q_EMIT deviceChecked(sink_ != nullptr);
}

Mixer* OutputStream::findActiveMixer() {
    for (const auto state : {&Mixer::isAudible, &Mixer::isPlaying}) {
        for (Mixer* mixer : {&trackSetMixer_, &clipMixer_}) {
            if ((mixer->*state)()) {
                return mixer;
            }
        }
    }
    return nullptr;
}

void OutputStream::openSink(OutputFormat outputFormat) {
    closeSink();
    selectedDeviceId_ = getSelectedAudioDevice(AudioDirection::Output);
    sink_ = std::make_unique<PulseStream>(AudioDirection::Output, outputFormat.rateHz, outputFormat.channels);
    if (!sink_->isOpen()) {
        fail(DeviceState::Missing);
        return;
    }
    if (!deviceId_.isEmpty() && deviceId_ != sink_->deviceId()) {
        Q_EMIT deviceReplaced();
    }
    deviceId_ = sink_->deviceId();
    format_ = outputFormat;
    framesWritten_ = soundEndFrame_ = 0;
    marks_.fill({});
    fillSink();
    timer_.start();
    Q_EMIT deviceChanged(DeviceState::Ready);
}

void OutputStream::closeSink() {
    timer_.stop();
    sink_.reset();
}

void OutputStream::fail(DeviceState state) {
    closeSink();
    std::array<float, 512> discardedSamples{};
    for (Mixer* mixer : {&trackSetMixer_, &clipMixer_}) {
        mixer->pause();
        while (mixer->isAudible()) {
            mixer->render(discardedSamples);
        }
    }
    endReported_ = true;
    Q_EMIT deviceChanged(state);
    Q_EMIT ended(commandId_, trackSetMixer_.positionSeconds());
}

void OutputStream::fillSink() {
    const auto frames = static_cast<qint64>(sink_->getWritableSampleCount() / format_.channels);
    buffer_.resize(frames * format_.channels);
    const std::span output(buffer_);
    qint64 renderedFrames = 0;
    for (Mixer* mixer = findActiveMixer(); renderedFrames < frames && mixer != nullptr && mixer->format() == format_;
         mixer = findActiveMixer()) {
        if (mixer->isPlaying()) {
            marks_[nextMark_++ % marks_.size()] = {framesWritten_ + renderedFrames, commandId_,
                                                   mixer->positionSeconds()};
        }
        const qint64 count = std::min<qint64>(frames - renderedFrames, format_.rateHz / marksPerSecond + 1);
        renderedFrames += mixer->render(output.subspan(renderedFrames * format_.channels, count * format_.channels));
        soundEndFrame_ = framesWritten_ + renderedFrames;
    }
    std::ranges::fill(output.subspan(renderedFrames * format_.channels), 0.0F);
    framesWritten_ += frames;
    sink_->writeSamples(output);
}

void OutputStream::reportPosition(qint64 playedFrame) {
    for (std::size_t age = 1; age <= marks_.size(); ++age) {
        const PositionMark& mark = marks_[(nextMark_ - age) % marks_.size()];
        if (mark.frame < 0 || mark.commandId != commandId_) {
            return;
        }
        if (mark.frame <= playedFrame) {
            Q_EMIT positionPlayed(commandId_, mark.seconds);
            return;
        }
    }
}

void OutputStream::poll() {
    sink_->dispatch();
    if (!sink_->isOpen()) {
        fail(DeviceState::Lost);
        return;
    }
    if (selectedDeviceId_ != getSelectedAudioDevice(AudioDirection::Output)) {
        openSink(format_);
        return;
    }
    fillSink();
    const qint64 playedFrame = sink_->getPlayedMicroseconds() * format_.rateHz / 1'000'000;
    const Mixer* mixer = findActiveMixer();
    if (playedFrame < soundEndFrame_ || (mixer != nullptr && mixer->format() == format_)) {
        reportPosition(playedFrame);
    } else if (mixer != nullptr) {
        openSink(mixer->format());
    } else if (!std::exchange(endReported_, true)) {
        Q_EMIT ended(commandId_, trackSetMixer_.positionSeconds());
    } else if (static_cast<double>(playedFrame - soundEndFrame_) > deviceCloseDelaySeconds * format_.rateHz) {
        closeSink();
    }
}

} // namespace sunder
