#pragma once

#include "app/audio/player.h"
#include "app/session/session.h"
#include "core/audio/loudness.h"
#include "core/features/project/overview.h"

#include <map>

namespace sunder {

/// Loads the session's tracks into the player, so that a new result replaces the old one without interrupting playback.
/// A pin plays its speech estimate, loudness-matched to the current result.
class PlaybackController : public QObject {
    Q_OBJECT

public:
    /// The track of pin i is FirstPin + i.
    enum Track { Mixture, Speech, Noise, Reference, WholeRecording, FirstPin };

    PlaybackController(Session& session, Player& player);

    /// Deactivating pauses the player and releases it for another component to use.
    void setActive(bool active);
    [[nodiscard]] bool isActive() const { return active_; }

    /// Pass null if the result covers the whole recording.
    void setWholeRecording(std::shared_ptr<const Overview> overview);

    [[nodiscard]] bool hasTrack(int track) const;
    void selectTrack(int track);

    /// The selected track if it exists, otherwise Speech, otherwise Mixture.
    [[nodiscard]] int activeTrack() const;

    /// The tracks that are loaded into the player.
    [[nodiscard]] const TrackSet& trackSet() const { return trackSet_; }

    /// positionSeconds() and seek() measure time from the start of the recording's file.
    [[nodiscard]] double positionSeconds() const { return startSeconds_ + player_.positionSeconds(); }
    void seek(double seconds);

    /// positionSeconds(), or nullopt while the player is at the start of the track.
    [[nodiscard]] std::optional<double> playhead() const {
        return player_.positionSeconds() > 0 ? std::optional(positionSeconds()) : std::nullopt;
    }

    /// The offset of the active track in its file.
    [[nodiscard]] double startSeconds() const { return startSeconds_; }

Q_SIGNALS:
    /// The tracks, the selected track or isActive() changed.
    void changed();

private:
    void onResultsChanged();
    void loadPlayer();
    /// The track to play once `results` replace `results_`. A selected pin keeps playing at its new index, unless it
    /// was removed or the document has changed to another mixture.
    [[nodiscard]] int remapSelectedTrack(const std::vector<SnapshotPtr>& results) const;
    [[nodiscard]] SnapshotPtr findResult(int track) const;
    [[nodiscard]] TrackSet makeTrackSet(const Snapshot& activeResult) const;

    Session& session_;
    Player& player_;
    bool active_ = false;
    bool looping_ = true;
    int selectedTrack_ = Speech;
    double startSeconds_ = 0;
    std::shared_ptr<const Overview> overview_;
    TrackSet trackSet_;

    /// The current result followed by the pins, and the loudness-matching gain of each.
    std::vector<SnapshotPtr> results_;
    std::vector<float> gains_;
    std::map<SeparationPtr, AudioLevel> levels_;
    JobRunner runner_;
};

/// The offset of `snapshot`'s mixture in its file.
double getRecordingOffsetSeconds(const Snapshot& snapshot);

} // namespace sunder
