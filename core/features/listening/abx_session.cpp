#include "core/features/listening/abx_session.h"

#include "core/audio/loudness.h"
#include "core/features/listening/rating_statistics.h"
#include "core/features/listening/trials.h"

#include <algorithm>
#include <ranges>

namespace sunder {

TrackSet matchTrackLoudness(std::vector<PlaybackTrack> tracks, int rateHz, const TaskContext& taskContext) {
    const Index length = std::ranges::min(tracks, {}, &PlaybackTrack::length).length;
    std::vector<AudioLevel> levels;
    for (PlaybackTrack& track : tracks) {
        const auto samples =
            Eigen::Map<const Matrix>(track.samples.get(), track.length, track.channels).topRows(length);
        levels.push_back(measureLevel(samples, rateHz, taskContext));
        if (track.length != length) {
            const auto truncated = std::make_shared<const Matrix>(samples);
            track = makePlaybackTrack(truncated, *truncated);
        }
    }
    for (auto&& [track, gain] : std::views::zip(tracks, computeMatchingGains(levels))) {
        track.gain = gain;
    }
    return {rateHz, std::move(tracks), SwitchMode::ThroughSilence};
}

AbxSession::AbxSession(TrackSet trackPair, int trialCount, std::uint64_t seed)
    : trackPair_(std::move(trackPair)), random_(seed), trackIndices_(drawAbxConditions(random_)),
      trialCount_(std::max(1, trialCount)) {}

TrackSet AbxSession::makeTrialTracks() const {
    TrackSet trialTracks{.rateHz = trackPair_.rateHz, .switchMode = trackPair_.switchMode};
    for (const int trackIndex : trackIndices_) {
        trialTracks.tracks.push_back(trackPair_.tracks[trackIndex]);
    }
    return trialTracks;
}

void AbxSession::submitResponse(const Response& response) {
    if (isFinished()) {
        return;
    }
    correctCount_ += isAbxCorrect(trackIndices_, response) ? 1 : 0;
    ++responseCount_;
    trackIndices_ = drawAbxConditions(random_);
}

double AbxSession::computePValue() const {
    return computeBinomialTail(correctCount_, trialCount_);
}

bool AbxSession::isSignificant() const {
    return computePValue() <= significanceLevel;
}

} // namespace sunder
