#include "app/session/playback_controller.h"

#include <ranges>

namespace sunder {
namespace {

using LevelMap = std::map<SeparationPtr, AudioLevel>;

bool hasSeparation(const SnapshotPtr& result) {
    return result && result->separation;
}

LevelMap measureResultLevels(const std::vector<SnapshotPtr>& results, const LevelMap& cachedLevels,
                             const TaskContext& taskContext) {
    LevelMap levels;
    for (const SnapshotPtr& result : results | std::views::filter(hasSeparation)) {
        const SeparationPtr& separation = result->separation;
        levels[separation] =
            cachedLevels.contains(separation)
                ? cachedLevels.at(separation)
                : measureLevel(separation->speech.samples, result->spectra->mixture->rateHz, taskContext);
    }
    return levels;
}

} // namespace

double getRecordingOffsetSeconds(const Snapshot& snapshot) {
    const std::optional<AudioFileRef>& recording = snapshot.request.inputs.mixture;
    return recording && recording->range ? recording->range->startSeconds : 0;
}

PlaybackController::PlaybackController(Session& session, Player& player)
    : session_(session), player_(player), results_{session.snapshot()}, gains_{1} {
    connect(&session, &Session::snapshotChanged, this, &PlaybackController::onResultsChanged);
    connect(&session, &Session::pinnedChanged, this, &PlaybackController::onResultsChanged);
}

void PlaybackController::setActive(bool active) {
    if (std::exchange(active_, active) == active) {
        return;
    }
    player_.pause();
    if (active) {
        player_.setRange({});
        player_.setLooping(looping_);
        player_.seek(0);
        loadPlayer();
        onResultsChanged();
    } else {
        looping_ = player_.isLooping();
        player_.setLooping(false);
        Q_EMIT changed();
    }
}

void PlaybackController::setWholeRecording(std::shared_ptr<const Overview> overview) {
    overview_ = std::move(overview);
    loadPlayer();
}

void PlaybackController::onResultsChanged() {
    if (!active_) {
        return;
    }
    std::vector<SnapshotPtr> results{session_.snapshot()};
    results.append_range(session_.pinned() | std::views::transform(&PinnedResult::snapshot));
    runner_.start(
        [results, cachedLevels = levels_](const TaskContext& taskContext) {
            return measureResultLevels(results, cachedLevels, taskContext);
        },
        [this, results](LevelMap levels) {
            levels_ = std::move(levels);
            std::vector<AudioLevel> orderedLevels;
            orderedLevels.reserve(results.size());
            for (const SnapshotPtr& result : results) {
                orderedLevels.push_back(hasSeparation(result) ? levels_.at(result->separation) : AudioLevel());
            }
            selectedTrack_ = remapSelectedTrack(results);
            results_ = results;
            gains_ = computeMatchingGains(orderedLevels);
            loadPlayer();
        });
}

int PlaybackController::remapSelectedTrack(const std::vector<SnapshotPtr>& results) const {
    const SnapshotPtr pin = selectedTrack_ >= FirstPin ? findResult(selectedTrack_) : nullptr;
    if (!hasSeparation(pin)) {
        return selectedTrack_;
    }
    const auto getMixtureId = [](const SnapshotPtr& result) {
        return result->spectra ? result->spectra->mixture->id : std::string();
    };
    const std::string mixtureId = getMixtureId(results.front());
    if (mixtureId != getMixtureId(results_.front()) && mixtureId != getMixtureId(pin)) {
        return Speech;
    }
    const auto pins = results | std::views::drop(1);
    const auto found =
        std::ranges::find_if(pins, [&](const SnapshotPtr& other) { return other && other->request == pin->request; });
    return found != pins.end() ? FirstPin + static_cast<int>(found - pins.begin()) : Speech;
}

SnapshotPtr PlaybackController::findResult(int track) const {
    const int index = track < FirstPin ? 0 : track - FirstPin + 1;
    return index < std::ssize(results_) ? results_[index] : nullptr;
}

bool PlaybackController::hasTrack(int track) const {
    const SnapshotPtr result = findResult(track);
    switch (track) {
    case Mixture:
        return result->spectra != nullptr;
    case Reference:
        return result->spectra && result->spectra->mixture->speech;
    case WholeRecording:
        return overview_ != nullptr;
    default:
        return hasSeparation(result);
    }
}

int PlaybackController::activeTrack() const {
    if (hasTrack(selectedTrack_)) {
        return selectedTrack_;
    }
    return hasTrack(Speech) ? Speech : Mixture;
}

void PlaybackController::selectTrack(int track) {
    const double position = positionSeconds();
    const bool wasWholeRecording = activeTrack() == WholeRecording;
    selectedTrack_ = track;
    loadPlayer();
    if (wasWholeRecording != (activeTrack() == WholeRecording)) {
        seek(position);
    }
}

void PlaybackController::seek(double seconds) {
    const double offsetSeconds = seconds - startSeconds_;
    player_.seek(offsetSeconds >= 0 && offsetSeconds < trackSet_.seconds() ? offsetSeconds : 0);
}

void PlaybackController::loadPlayer() {
    if (!active_) {
        return;
    }
    const int track = activeTrack();
    const SnapshotPtr result = findResult(track);
    startSeconds_ = track == WholeRecording ? 0 : getRecordingOffsetSeconds(*result);
    if (track == WholeRecording) {
        trackSet_ = {Overview::rateHz, std::vector<PlaybackTrack>(WholeRecording + 1)};
        trackSet_.tracks.back() = {.samples = overview_->samples, .length = overview_->length, .peak = overview_->peak};
    } else {
        trackSet_ = result->spectra ? makeTrackSet(*result) : TrackSet();
    }
    player_.setTrackSet(trackSet_);
    player_.selectTrack(track);
    Q_EMIT changed();
}

/// A TrackSet has one sample rate and length, so it holds only the results whose mixture is that of `activeResult`.
TrackSet PlaybackController::makeTrackSet(const Snapshot& activeResult) const {
    const sunder::Mixture& mixture = *activeResult.spectra->mixture;
    TrackSet trackSet{mixture.rateHz, std::vector<PlaybackTrack>(FirstPin + results_.size() - 1)};
    for (std::size_t index = 0; index < results_.size(); ++index) {
        const SnapshotPtr& result = results_[index];
        if (!result || !result->spectra || result->spectra->mixture->id != mixture.id) {
            continue;
        }
        const auto setTrack = [&](std::size_t track, const Signal& samples) {
            trackSet.tracks[track] = makePlaybackTrack(result, samples, gains_[index]);
        };
        if (index > 0) {
            if (result->separation) {
                setTrack(FirstPin + index - 1, result->separation->speech.samples);
            }
            continue;
        }
        const sunder::Mixture& resultMixture = *result->spectra->mixture;
        setTrack(Mixture, resultMixture.samples);
        if (resultMixture.speech) {
            setTrack(Reference, *resultMixture.speech);
        }
        if (result->separation) {
            setTrack(Speech, result->separation->speech.samples);
            setTrack(Noise, result->separation->noise.samples);
        }
    }
    return trackSet;
}

} // namespace sunder
