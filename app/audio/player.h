#pragma once

#include "core/features/playback/track_set.h"

#include <QObject>

#include <optional>

namespace sunder {

class OutputStream;

enum class DeviceState {
    Unknown, ///< nothing has been played or checked yet
    Ready,
    Missing,
    Lost ///< disconnected during playback
};

/// Plays a TrackSet on the selected output. Use it from the GUI thread, which it never blocks: the device is opened on
/// the audio thread when playback starts, and closed shortly after it ends. Several players may exist.
class Player : public QObject {
    Q_OBJECT

public:
    explicit Player(QObject* parent = nullptr);
    ~Player() override;

    /// Replaces the tracks without an audible click. Playback continues at the same position and track index.
    void setTrackSet(TrackSet trackSet);

    /// Switches to `track` at the same position. An out-of-range index plays silence.
    void selectTrack(int track);

    /// Restricts playback to `range`. std::nullopt removes the restriction.
    void setRange(std::optional<TimeRange> range);
    void setLooping(bool looping);
    void seek(double seconds);

    /// Does nothing if the track set is empty. Without a device, playback ends immediately and deviceState() gives the
    /// reason.
    void play();

    /// Also stops a clip.
    void pause();
    void togglePlaying();

    /// Pauses the track set and plays `clip` once, for example the sound of a single basis.
    void playClip(PlaybackTrack clip, int rateHz);

    /// Reopens the device and emits deviceChecked(). Call it only while nothing is playing.
    void checkDevice();

    [[nodiscard]] bool isPlaying() const { return activity_ == Activity::TrackSet; }
    [[nodiscard]] bool isPlayingClip() const { return activity_ == Activity::Clip; }
    [[nodiscard]] bool isLooping() const { return looping_; }
    [[nodiscard]] int selectedTrack() const { return selectedTrack_; }
    [[nodiscard]] std::optional<TimeRange> range() const { return range_; }
    [[nodiscard]] double durationSeconds() const { return durationSeconds_; }

    /// The position at the device output, which lags the mixer's position by the output latency.
    [[nodiscard]] double positionSeconds() const { return positionSeconds_; }

    [[nodiscard]] DeviceState deviceState() const { return deviceState_; }

    /// A user-facing message if the device state is Missing or Lost, and otherwise empty.
    [[nodiscard]] QString deviceMessage() const;

Q_SIGNALS:
    void playingChanged(bool playing);
    void clipPlayingChanged(bool playing);
    void selectedTrackChanged(int track);
    void loopingChanged(bool looping);

    /// Emitted about 60 times per second during playback, and after a seek.
    void positionChanged(double seconds);
    void clipPositionChanged(double seconds);

    void deviceStateChanged(sunder::DeviceState state);
    void deviceChecked(bool ready);

    /// Emitted when the output was reopened on a different device.
    void deviceReplaced();

private:
    enum class Activity { None, TrackSet, Clip };

    void setActivity(Activity activity);
    void setPosition(double seconds);
    void setDeviceState(DeviceState state);

    OutputStream* stream_; ///< lives on the audio thread
    int commandId_ = 0;    ///< incremented by play, pause and seek, to ignore stale stream signals
    Activity activity_ = Activity::None;
    bool looping_ = false;
    int selectedTrack_ = 0;
    std::optional<TimeRange> range_;
    double durationSeconds_ = 0;
    double positionSeconds_ = 0;
    DeviceState deviceState_ = DeviceState::Unknown;
};

} // namespace sunder
