#include "app/session/session.h"

#include "core/base/error.h"
#include "core/features/project/segments.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

bool isPinPending(const PinnedResult& pin) {
    return !pin.snapshot && pin.error.isEmpty();
}

/// A method that needs no training audio separates any recording, but a failed request must not show a result.
SnapshotPtr removeSeparation(Snapshot snapshot) {
    snapshot.model.reset();
    snapshot.separation.reset();
    snapshot.scores = Scores::makeUndefined("needs a model");
    return std::make_shared<const Snapshot>(std::move(snapshot));
}

} // namespace

bool areComparable(const Snapshot& a, const Snapshot& b) {
    return a.separation && b.separation && a.spectra->mixture->id == b.spectra->mixture->id;
}

Session::Session() {
    fullJobTimer_.setSingleShot(true);
    fullJobTimer_.setInterval(250);
    connect(&fullJobTimer_, &QTimer::timeout, this, &Session::startFullJob);
    connect(&document_, &Document::requestChanged, this, &Session::onRequestChanged);
    connect(&document_, &Document::pinsChanged, this, &Session::synchronizePins);
    connect(&document_, &Document::gestureEnded, this, [this] {
        if (fullJobTimer_.isActive()) {
            startFullJob();
        }
    });
    connect(&runner_, &JobRunner::progressed, this, &Session::progressed);
    connect(&runner_, &JobRunner::failed, this, &Session::onJobFailed);
    pinWorkers_.back().runsSystems = true;
    for (PinWorker& worker : pinWorkers_) {
        connect(&worker.runner, &JobRunner::failed, this,
                [this, &worker](const QString& message) { finishPin(worker, nullptr, message); });
    }
}

bool Session::isIdle() const {
    return state_ != State::Working &&
           std::ranges::none_of(pinWorkers_, [](const PinWorker& worker) { return worker.runner.isBusy(); });
}

SnapshotPtr Session::compute(const Request& request, const TaskContext& taskContext, const TrainingObserver& observer) {
    return pipeline_.run(limitSegmentDuration(request, pipeline_, taskContext), taskContext, observer);
}

ModelPtr Session::computeModel(const Request& request, const TaskContext& taskContext) {
    const Inputs& inputs = request.inputs;
    Model model = *pipeline_.run({{inputs.speech, inputs.noise, inputs.model}, request.settings}, taskContext)->model;
    model.settings = mergeSeparationSettings(model, request.settings);
    return std::make_shared<const Model>(std::move(model));
}

void Session::cancel() {
    if (state_ == State::Working) {
        runner_.cancel();
        fullJobTimer_.stop();
        isInitialJobRunning_ = false;
        clearTrainingProgress();
        setState(State::Cancelled);
    }
}

void Session::recompute() {
    Q_EMIT recomputing();
    startInitialJob();
    pinned_.clear();
    for (PinWorker& worker : pinWorkers_) {
        worker.runner.cancel();
    }
    synchronizePins();
}

QStringList Session::listUnconfirmedCommands() const {
    QStringList commands;
    for (const PinnedResult& pin : pinned_) {
        if (pin.needsConfirmation) {
            commands << QString::fromStdString(pin.request.system->command);
        }
    }
    commands.removeDuplicates();
    return commands;
}

void Session::confirmCommands(const QStringList& commands) {
    for (const QString& command : commands) {
        pipeline_.systemRunner().confirmCommand(command.toStdString());
    }
    synchronizePins();
}

void Session::retryFailedPins() {
    for (PinnedResult& pin : pinned_) {
        pin.error.clear();
    }
    synchronizePins();
}

void Session::onRequestChanged() {
    // If each drag event cancelled the running preview, no preview would ever complete.
    if (!isInitialJobRunning_ || !document_.isInGesture()) {
        startInitialJob();
    }
}

void Session::startInitialJob() {
    fullJobTimer_.stop();
    isInitialJobRunning_ = true;
    fallbackSnapshot_.reset();
    runningRequest_ = document_.request();
    runner_.start(
        [this, request = runningRequest_](const TaskContext& taskContext, const JobRunner::Post& post) mutable {
            try {
                if (request.hasModelInputs() && !pipeline_.hasCachedModel(request, taskContext)) {
                    request.quality = Quality::Preview;
                }
                return compute(request, taskContext);
            } catch (const Error&) {
                // Keep the recording visible, since the fix may be to mark more noise in it.
                if (const auto& recording = request.inputs.mixture) {
                    const SnapshotPtr result = compute({{.mixture = recording}, request.settings}, taskContext);
                    post([this, result] { fallbackSnapshot_ = removeSeparation(*result); });
                }
                throw;
            }
        },
        [this](SnapshotPtr result) {
            isInitialJobRunning_ = false;
            if (runningRequest_ != document_.request()) {
                startInitialJob();
            } else if (result->request.quality == Quality::Full) {
                state_ = State::Ready;
            } else if (document_.isInGesture()) {
                fullJobTimer_.start();
            } else {
                startFullJob();
            }
            publishSnapshot(std::move(result));
        });
    clearTrainingProgress();
    setState(State::Working);
}

void Session::startFullJob() {
    fullJobTimer_.stop();
    runner_.start(
        [this, request = document_.request()](const TaskContext& taskContext, const JobRunner::Post& post) {
            const auto publish = [this, &post](TrainingProgress training) {
                post([this, training = std::move(training)] mutable {
                    trainingProgress_ = std::move(training);
                    Q_EMIT trainingProgressChanged();
                });
            };
            return compute(request, taskContext, makeProgressObserver(publish));
        },
        [this](SnapshotPtr result) {
            state_ = State::Ready;
            publishSnapshot(std::move(result));
        });
}

void Session::publishSnapshot(SnapshotPtr snapshot) {
    snapshot_ = std::move(snapshot);
    clearTrainingProgress();
    Q_EMIT snapshotChanged();
    Q_EMIT stateChanged();
}

void Session::onJobFailed(const QString& message) {
    // During a drag, the document may no longer hold the value that failed.
    if (std::exchange(isInitialJobRunning_, false) && runningRequest_ != document_.request()) {
        startInitialJob();
        return;
    }
    error_ = message;
    state_ = State::Failed;
    publishSnapshot(fallbackSnapshot_ ? fallbackSnapshot_
                                      : std::make_shared<const Snapshot>(Snapshot{.request = document_.request()}));
}

void Session::setState(State state) {
    if (std::exchange(state_, state) != state) {
        error_.clear();
        Q_EMIT stateChanged();
    }
}

void Session::clearTrainingProgress() {
    if (trainingProgress_) {
        trainingProgress_.reset();
        Q_EMIT trainingProgressChanged();
    }
}

void Session::synchronizePins() {
    std::vector<PinnedResult> matched;
    matched.reserve(document_.pins().size());
    for (const Pin& pin : document_.pins()) {
        const auto existing = std::ranges::find(pinned_, pin.request, &PinnedResult::request);
        const bool isReusable = existing != pinned_.end() && !existing->needsConfirmation;
        PinnedResult& result = matched.emplace_back(isReusable ? *existing : PinnedResult{.request = pin.request});
        result.name = QString::fromStdString(pin.name);
        const std::optional<ExternalSystem>& system = pin.request.system;
        if (system && system->isCommand() && !pipeline_.systemRunner().isConfirmed(system->command)) {
            result.needsConfirmation = true;
            result.error = tr("its command does not run until you review and confirm it");
        }
    }
    pinned_ = std::move(matched);
    for (PinWorker& worker : pinWorkers_) {
        computeNextPin(worker);
    }
    Q_EMIT pinnedChanged();
}

void Session::computeNextPin(PinWorker& worker) {
    auto pendingPins = pinned_ | std::views::filter([&worker](const PinnedResult& pin) {
                           return isPinPending(pin) && pin.request.system.has_value() == worker.runsSystems;
                       });
    if (pendingPins.empty()) {
        worker.runner.cancel();
        return;
    }
    // Adding or renaming a pin must not restart a command that is running.
    if (worker.runner.isBusy() && std::ranges::contains(pendingPins, worker.request, &PinnedResult::request)) {
        return;
    }
    worker.request = pendingPins.front().request;
    worker.runner.start(
        [this, request = worker.request](const TaskContext& taskContext) { return compute(request, taskContext); },
        [this, &worker](const SnapshotPtr& result) { finishPin(worker, result, {}); });
}

void Session::finishPin(PinWorker& worker, const SnapshotPtr& snapshot, const QString& error) {
    for (PinnedResult& pin : pinned_) {
        if (pin.request == worker.request) {
            pin.snapshot = snapshot;
            pin.error = error;
        }
    }
    computeNextPin(worker);
    Q_EMIT pinnedChanged();
}

} // namespace sunder
