#include "app/audio/player.h"

#include "app/audio/audio_thread.h"
#include "app/audio/output_stream.h"

#include <algorithm>

namespace sunder {

Player::Player(QObject* parent) : QObject(parent), stream_(new OutputStream) {
    stream_->moveToThread(getAudioThread());
    connect(stream_, &OutputStream::deviceChanged, this, &Player::setDeviceState);
    connect(stream_, &OutputStream::deviceChecked, this, &Player::deviceChecked);
    connect(stream_, &OutputStream::deviceReplaced, this, &Player::deviceReplaced);
    connect(stream_, &OutputStream::positionPlayed, this, [this](int command, double seconds) {
        if (command == commandId_ && isPlaying()) {
            setPosition(seconds);
        } else if (command == commandId_ && isPlayingClip()) {
            Q_EMIT clipPositionChanged(seconds);
        }
    });
    connect(stream_, &OutputStream::ended, this, [this](int command, double seconds) {
        if (command == commandId_) {
            setPosition(seconds);
            setActivity(Activity::None);
        }
    });
}

Player::~Player() {
    releaseStream(stream_, this);
}

void Player::setTrackSet(TrackSet trackSet) {
    durationSeconds_ = trackSet.seconds();
    if (durationSeconds_ == 0 && isPlaying()) {
        pause();
    }
    queueStreamCommand(stream_, [trackSet = std::move(trackSet)](OutputStream& stream) mutable {
        stream.trackSetMixer().setTrackSet(std::move(trackSet));
    });
    if (positionSeconds_ > durationSeconds_) {
        seek(0);
    }
}

void Player::selectTrack(int track) {
    queueStreamCommand(stream_, [track](OutputStream& stream) { stream.trackSetMixer().selectTrack(track); });
    if (std::exchange(selectedTrack_, track) != track) {
        Q_EMIT selectedTrackChanged(track);
    }
}

void Player::setRange(std::optional<TimeRange> range) {
    range_ = range;
    queueStreamCommand(stream_, [range](OutputStream& stream) { stream.trackSetMixer().setRange(range); });
}

void Player::setLooping(bool looping) {
    queueStreamCommand(stream_, [looping](OutputStream& stream) { stream.trackSetMixer().setLooping(looping); });
    if (std::exchange(looping_, looping) != looping) {
        Q_EMIT loopingChanged(looping);
    }
}

void Player::seek(double seconds) {
    seconds = std::clamp(seconds, 0.0, durationSeconds_);
    queueStreamCommand(stream_, [seconds, command = ++commandId_](OutputStream& stream) {
        stream.trackSetMixer().seek(seconds);
        stream.onTransportCommand(command);
    });
    setPosition(seconds);
}

void Player::play() {
    if (durationSeconds_ == 0) {
        return;
    }
    queueStreamCommand(stream_, [command = ++commandId_](OutputStream& stream) {
        stream.clipMixer().pause();
        stream.trackSetMixer().play();
        stream.onTransportCommand(command);
    });
    setActivity(Activity::TrackSet);
}

void Player::pause() {
    queueStreamCommand(stream_, [command = ++commandId_](OutputStream& stream) {
        stream.clipMixer().pause();
        stream.trackSetMixer().pause();
        stream.onTransportCommand(command);
    });
    setActivity(Activity::None);
}

void Player::togglePlaying() {
    isPlaying() ? pause() : play();
}

void Player::playClip(PlaybackTrack clip, int rateHz) {
    if (clip.length == 0 || rateHz <= 0) {
        return;
    }
    TrackSet trackSet{.rateHz = rateHz, .tracks = {std::move(clip)}, .switchMode = SwitchMode::ThroughSilence};
    queueStreamCommand(stream_, [trackSet = std::move(trackSet), command = ++commandId_](OutputStream& stream) mutable {
        stream.trackSetMixer().pause();
        stream.clipMixer().setTrackSet(std::move(trackSet));
        stream.clipMixer().seek(0);
        stream.clipMixer().play();
        stream.onTransportCommand(command);
    });
    setActivity(Activity::Clip);
}

void Player::checkDevice() {
    queueStreamCommand(stream_, [](OutputStream& stream) { stream.checkDevice(); });
}

QString Player::deviceMessage() const {
    switch (deviceState_) {
    case DeviceState::Missing:
        return tr("No audio device was found. Connect one, or start the sound server, and try again.");
    case DeviceState::Lost:
        return tr("The audio device was lost. Connect it, or choose another in the Play menu, and try again.");
    default:
        return {};
    }
}

void Player::setActivity(Activity activity) {
    const Activity before = std::exchange(activity_, activity);
    if ((before == Activity::TrackSet) != isPlaying()) {
        Q_EMIT playingChanged(isPlaying());
    }
    if ((before == Activity::Clip) != isPlayingClip()) {
        Q_EMIT clipPlayingChanged(isPlayingClip());
    }
}

void Player::setPosition(double seconds) {
    if (std::exchange(positionSeconds_, seconds) != seconds) {
        Q_EMIT positionChanged(seconds);
    }
}

void Player::setDeviceState(DeviceState state) {
    if (std::exchange(deviceState_, state) != state) {
        Q_EMIT deviceStateChanged(state);
    }
}

} // namespace sunder
