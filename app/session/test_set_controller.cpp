#include "app/session/test_set_controller.h"

#include "core/features/project/segments.h"

#include <algorithm>

namespace sunder {

TestSetController::TestSetController(Session& session) : QObject(&session), session_(session) {
    connect(&session, &Session::stateChanged, this, &TestSetController::updateJobs);
    connect(&session, &Session::pinnedChanged, this, &TestSetController::updateJobs);
    connect(&session, &Session::recomputing, this, &TestSetController::discardResults);
    connect(&session.document(), &Document::requestChanged, this, &TestSetController::updateJobs);
    connect(&session.document(), &Document::gestureEnded, this, &TestSetController::updateJobs);
    workers_.back().runsSystems = true;
    for (Worker& worker : workers_) {
        connect(&worker.runner, &JobRunner::failed, this,
                [this, &worker](const QString& message) { finishJob({.request = worker.request, .error = message}); });
        connect(&worker.runner, &JobRunner::progressed, this,
                [this, &worker](const QString& /*activity*/, double fraction) {
                    worker.progressFraction = fraction;
                    Q_EMIT progressChanged();
                });
    }
}

TestSetController& TestSetController::getAttachedController(const Session& session) {
    return *session.findChild<TestSetController*>();
}

const TestSetController::Result* TestSetController::findResult(const Request& request) const {
    const auto found = std::ranges::find_if(
        results_, [&](const Result& result) { return haveSameTestSetScores(request, result.request); });
    return found == results_.end() ? nullptr : &*found;
}

std::optional<double> TestSetController::getProgressFraction() const {
    const auto found = std::ranges::find_if(workers_, [](const Worker& worker) { return worker.runner.isBusy(); });
    return found == workers_.end() ? std::nullopt : std::optional(found->progressFraction);
}

bool TestSetController::isInUse(const Request& request, bool includesSnapshot) const {
    const Document& document = session_.document();
    return haveSameTestSetScores(request, document.request()) ||
           (includesSnapshot && haveSameTestSetScores(request, session_.snapshot()->request)) ||
           std::ranges::any_of(document.pins(),
                               [&](const Pin& pin) { return haveSameTestSetScores(request, pin.request); });
}

const Request* TestSetController::findNextRequest(bool isSystem) const {
    const auto isUnscored = [&](const Request& request) {
        return request.system.has_value() == isSystem && request.inputs.hasMixtureInputs() && coversTestSet(request) &&
               findResult(request) == nullptr;
    };
    // A failure of the shown item does not affect the other items, so failed results are scored too.
    if (const Request& current = session_.document().request();
        session_.state() != Session::State::Cancelled && isUnscored(current)) {
        return &current;
    }
    for (const PinnedResult& pin : session_.pinned()) {
        if ((pin.snapshot || !pin.error.isEmpty()) && !pin.needsConfirmation && isUnscored(pin.request)) {
            return &pin.request;
        }
    }
    return nullptr;
}

void TestSetController::updateJobs() {
    std::erase_if(results_, [this](const Result& result) { return !isInUse(result.request, true); });
    for (Worker& worker : workers_) {
        updateJob(worker);
    }
    Q_EMIT progressChanged();
}

void TestSetController::updateJob(Worker& worker) {
    const bool isInGesture = session_.document().isInGesture();
    const bool isSessionWorking = session_.state() == Session::State::Working;
    // A method's job yields the cores to the shown item, and resumes from the cache. A cancelled command would lose its
    // work, so only a gesture stops it.
    const bool mustYield = isInGesture || (isSessionWorking && !worker.runsSystems);
    if (worker.runner.isBusy() && !mustYield && isInUse(worker.request, false)) {
        return;
    }
    worker.runner.cancel();
    const Request* next = isInGesture || isSessionWorking ? nullptr : findNextRequest(worker.runsSystems);
    if (next == nullptr) {
        return;
    }
    worker.request = *next;
    worker.progressFraction = 0;
    worker.runner.start(
        [&pipeline = session_.pipeline(), request = worker.request](const TaskContext& taskContext) {
            return summarizeTestSet(request.inputs.testItems,
                                    computeTestSetScores(pipeline, request, limitSegmentDuration, taskContext),
                                    taskContext);
        },
        [this, &worker](TestSetSummary summary) {
            finishJob({.request = worker.request, .summary = std::move(summary)});
        });
}

void TestSetController::finishJob(Result result) {
    results_.push_back(std::move(result));
    updateJobs();
    Q_EMIT changed();
}

void TestSetController::discardResults() {
    results_.clear();
    for (Worker& worker : workers_) {
        worker.runner.cancel();
    }
    Q_EMIT changed();
}

} // namespace sunder
