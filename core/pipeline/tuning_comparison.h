#pragma once

#include "core/pipeline/tuning.h"

#include <string>
#include <vector>

// Tunes every method for the same audio, so that their results can be compared.
namespace sunder {

struct SkippedMethod {
    Method method;
    std::string reason; ///< such as "needs training noise"

    bool operator==(const SkippedMethod&) const = default;
};

struct ComparisonPlan {
    std::vector<Request> requests; ///< one for each method that can run, untuned, the quickest first
    std::vector<SkippedMethod> skipped;

    bool operator==(const ComparisonPlan&) const = default;
};

/// Each request has the audio and the shared settings of `request`, such as the rank and the SNR. The weights of all
/// methods and the oracles' parameters have the preset's values, and there is no model file or constraint. The plan
/// therefore does not depend on the method or the weights of `request`.
ComparisonPlan planMethodComparison(const Request& request);

struct ComparisonTuning {
    Score Scores::* metric = defaultTuningScore;
    int seedCount = 1;
};

struct TunedRequest {
    Request request;
    std::string untunedReason; ///< why the method's weights kept the preset's values; otherwise empty
};

/// Tunes the method's `tuningAxes`, if it has any, on validation audio. It never reads the test audio. If there is no
/// usable validation audio, it returns `request` with the reason. Throws Error if the grid search fails.
TunedRequest tuneComparedMethod(Pipeline& pipeline, Request request, const ComparisonTuning& tuning,
                                const TaskContext& taskContext = {});

} // namespace sunder
