#pragma once

#include "core/pipeline/pipeline.h"

#include <functional>
#include <span>

namespace sunder {

/// The result for one of Inputs::testItems.
struct TestItemScores {
    Scores scores;        ///< of the speech estimate
    Scores mixtureScores; ///< of the unprocessed mixture
    /// The cause if the item failed, and otherwise empty. `scores` are then undefined.
    std::string error;
    std::optional<double> lagSeconds; ///< the delay that was removed from an external system's output
};

/// The recording of `item`, or its clean speech if it has none. One of them must be set.
const AudioFileRef& getPrimaryFile(const TestItem& item);

/// Whether `request` has a result for each of its test items. An external system that is a single file has a result
/// only for the shown item, so this reads the status of the system's path.
bool coversTestSet(const Request& request);

/// Whether `a` and `b` have a test set, and differ at most in the shown item, the quality and the validation audio.
bool haveSameTestSetScores(const Request& a, const Request& b);

/// Returns `request` with the time range of its shown item that is separated.
using RequestLimiter = std::function<Request(Request request, Pipeline& pipeline, const TaskContext& taskContext)>;

/// For each test item, the scores that Pipeline::run() gives at full quality if that item is shown, after
/// `limitRequest`. Items run in parallel, and `pipeline` caches their scores but not their audio. An Error of one item
/// is stored in its result. Throws Error if the model or the test noise fails, UnconfirmedCommandError and Cancelled.
std::vector<TestItemScores> computeTestSetScores(Pipeline& pipeline, const Request& request,
                                                 const RequestLimiter& limitRequest = {},
                                                 const TaskContext& taskContext = {});

} // namespace sunder
