#pragma once

#include "core/features/listening/trials.h"
#include "core/features/playback/track_set.h"

#include <memory>

namespace sunder {

class ListenerCodeLock;

/// One listener's progress through a test. The responses are saved to one ratings file in the test's directory.
class ListenerSession {
public:
    /// Resumes the session of `listenerCode` (case-insensitive), or starts a new one. Throws Error if the code is
    /// blank, the saved responses are unreadable, or the ratings file is not writable.
    ListenerSession(TestPlan plan, std::string_view listenerCode);

    [[nodiscard]] const TestPlan& plan() const { return plan_; }
    [[nodiscard]] bool isFinished() const { return trialIndex_ == trials_.size(); }

    /// Whether, at construction, the code had a saved briefing, saved responses or another open ListenerSession. If so,
    /// ask the listener before resuming.
    [[nodiscard]] bool wasCodeInUse() const { return wasCodeInUse_; }

    /// Whether the plan has a briefing that this listener has not completed. If so, call completeBriefing() first.
    [[nodiscard]] bool needsBriefing() const;

    /// Saves the listener's consent and `answers`, one per question, in one atomic write. Nothing is saved before this
    /// call. Throws Error if an answer is invalid or the write fails.
    void completeBriefing(std::span<const std::string> answers);

    /// The current trial. Training is skipped if a graded trial has been answered.
    [[nodiscard]] const Trial& trial() const { return trials_.at(trialIndex_); }

    /// Returns the 1-based number of trial() within its phase, and the number of trials in that phase.
    [[nodiscard]] std::pair<int, int> progress() const;

    /// Advances to the next trial. A graded response is saved first; if that throws Error, trial() is unchanged.
    /// Returns false, and discards `response`, if another ListenerSession with this code has already answered the
    /// trial.
    bool submitResponse(const Response& response);

private:
    [[nodiscard]] bool isAnswered(const Trial& trial) const;
    void skipAnsweredTrials();
    void loadSavedResponses();
    void loadSavedBriefing();
    /// Holds the completed briefing until the first response copies it into the ratings file.
    [[nodiscard]] std::filesystem::path makeBriefingPath() const;

    TestPlan plan_;
    std::string listenerCode_;
    std::shared_ptr<const ListenerCodeLock> codeLock_;
    bool wasCodeInUse_ = false;
    std::string filePrefix_;
    std::string uuid_;
    std::filesystem::path file_;
    std::vector<Trial> trials_;
    ResponseTable responses_;
    std::shared_ptr<const QuestionnaireAnswers> answers_; ///< null until the briefing is complete
    std::size_t trialIndex_ = 0;
};

/// Returns the bytes of a stimulus file. Throws Error if it is missing or has changed since the test was built.
std::string readStimulus(const TestPlan& plan, int item, int condition);

/// Verifies the stimulus file as readStimulus() does, and decodes it.
Signal loadStimulus(const TestPlan& plan, int item, int condition, const TaskContext& taskContext = {});

/// Loads one track per element of `trial.conditionIndices`, with the switching mode of BS.1534.
TrackSet loadTrial(const TestPlan& plan, const Trial& trial, const TaskContext& taskContext = {});

} // namespace sunder
