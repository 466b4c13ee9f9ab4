#pragma once

#include "core/base/random.h"
#include "core/features/listening/response_table.h"

namespace sunder {

enum class TrialPhase {
    Familiarization, ///< playback only, with no response
    Practice,        ///< the response is discarded
    Graded
};

/// One page of a test.
struct Trial {
    TrialPhase phase = TrialPhase::Graded;
    int item = 0;
    std::string id; ///< the trial_id in ratings files
    /// The condition of each play button. MUSHRA: the labeled reference, then the hidden signals. ABX: A, B and X.
    /// Preference: A and B. Three-scale: one condition.
    std::vector<int> conditionIndices;

    bool operator==(const Trial&) const = default;
};

/// The listener's input for one trial.
struct Response {
    /// MUSHRA: a score for each hidden signal. Three-scale: one for each scale. ABX: 0 if X is A, and 1 if it is B.
    /// Preference: 0 for A, 1 for B and 2 for neither.
    std::vector<int> values;
    std::string comment;
    double milliseconds = 0;
};

/// Returns the conditions of A, B and X: a random permutation of 0 and 1, then a random one of the two.
std::vector<int> drawAbxConditions(Random& random);

/// Whether `response` identifies X correctly. `conditionIndices` are those of A, B and X.
bool isAbxCorrect(std::span<const int> conditionIndices, const Response& response);

/// Returns the graded trials in plan order, before randomization.
std::vector<Trial> makeGradedTrials(const TestPlan& plan);

/// Returns the training trials before randomization, or none if `plan.options.training` is false.
std::vector<Trial> makeTrainingTrials(const TestPlan& plan);

/// Returns all trials for one listener, training first. The order is determined by the plan's seed and `listenerCode`
/// (case-insensitive).
std::vector<Trial> makeListenerTrials(const TestPlan& plan, std::string_view listenerCode);

/// Converts the `response` to a graded `trial` into records. The listener fields are left empty.
std::vector<ResponseRecord> makeResponseRecords(const TestPlan& plan, const Trial& trial, const Response& response);

std::size_t countExpectedRecords(const TestPlan& plan);

} // namespace sunder
