#pragma once

#include "core/base/random.h"
#include "core/base/task_context.h"
#include "core/features/playback/track_set.h"

namespace sunder {

struct Response;

/// Truncates `tracks` to the shortest length, and overwrites their gains so that they are equally loud. It filters
/// every sample, so call it on a worker thread. `tracks` must not be empty. Throws Error if `rateHz` is below 8000.
TrackSet matchTrackLoudness(std::vector<PlaybackTrack> tracks, int rateHz, const TaskContext& taskContext = {});

/// An in-memory ABX test of two tracks, with a fixed number of trials. Each trial draws the order of A and B and the
/// identity of X independently.
class AbxSession {
public:
    /// `trackPair` must have two tracks. A `trialCount` below 1 is raised to 1.
    AbxSession(TrackSet trackPair, int trialCount, std::uint64_t seed);

    /// Returns the tracks A, B and X of the current trial.
    [[nodiscard]] TrackSet makeTrialTracks() const;

    /// Scores `response` and advances to the next trial. Does nothing if isFinished().
    void submitResponse(const Response& response);

    [[nodiscard]] int trialCount() const { return trialCount_; }
    [[nodiscard]] int responseCount() const { return responseCount_; }
    [[nodiscard]] int correctCount() const { return correctCount_; }
    [[nodiscard]] bool isFinished() const { return responseCount_ == trialCount_; }

    /// Returns the exact probability of at least correctCount() correct guesses in trialCount() trials.
    [[nodiscard]] double computePValue() const;

    /// Whether the p-value is at most 0.05.
    [[nodiscard]] bool isSignificant() const;

private:
    TrackSet trackPair_;
    Random random_;
    std::vector<int> trackIndices_; ///< the indices in `trackPair_` of A, B and X
    int trialCount_;
    int responseCount_ = 0;
    int correctCount_ = 0;
};

} // namespace sunder
