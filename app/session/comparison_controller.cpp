#include "app/session/comparison_controller.h"

#include <QSignalBlocker>

#include <algorithm>

namespace sunder {

ComparisonController::ComparisonController(Session& session) : session_(session) {
    const auto cancelForNewInputs = [this] {
        finishComparison(tr("Cancelled, since the audio or the settings changed."));
    };
    connect(&session.document(), &Document::requestChanged, this, [this, cancelForNewInputs] {
        if (isRunning_ && planMethodComparison(session_.document().request()) != plan_) {
            cancelForNewInputs();
        }
    });
    connect(&session, &Session::recomputing, this, cancelForNewInputs);
    connect(&session.document(), &Document::changed, this, [this] { lastUndoStepPins_.clear(); });
    connect(&runner_, &JobRunner::progressed, this,
            [this](const QString& /*activity*/, double fraction) { reportProgress(fraction); });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        addMethodNote(getRunningMethod(), tr("failed (%1)").arg(message));
        ++requestIndex_;
        startNextMethod();
    });
}

void ComparisonController::start(const ComparisonTuning& tuning) {
    if (std::exchange(isRunning_, true)) {
        return;
    }
    tuning_ = tuning;
    plan_ = planMethodComparison(session_.document().request());
    requestIndex_ = 0;
    pinnedCount_ = 0;
    notes_.clear();
    lastUndoStepPins_.clear();
    for (const SkippedMethod& skipped : plan_.skipped) {
        addMethodNote(skipped.method, tr("skipped (%1)").arg(QString::fromStdString(skipped.reason)));
    }
    startNextMethod();
}

void ComparisonController::cancel() {
    finishComparison(tr("Cancelled."));
}

void ComparisonController::startNextMethod() {
    if (!isRunning_) {
        return;
    }
    if (requestIndex_ == plan_.requests.size()) {
        finishComparison();
        return;
    }
    runner_.start(
        [this, request = plan_.requests[requestIndex_], tuning = tuning_](const TaskContext& taskContext) {
            const double tuningFraction = getMethod(request.settings.method).tuningAxes.empty() ? 0 : 0.85;
            TunedRequest tuned =
                tuneComparedMethod(session_.pipeline(), request, tuning, taskContext.makeSubrange(0, tuningFraction));
            // This caches the pin's result, so that its training is part of the progress and can be cancelled.
            session_.compute(tuned.request, taskContext.makeSubrange(tuningFraction, 1));
            return tuned;
        },
        [this](const TunedRequest& tuned) {
            pinMethod(tuned);
            ++requestIndex_;
            startNextMethod();
        });
    reportProgress(0);
}

void ComparisonController::reportProgress(double methodFraction) {
    Q_EMIT progressed(tr("Comparing: %1, %2 of %3")
                          .arg(QString::fromUtf8(getMethod(getRunningMethod()).label))
                          .arg(requestIndex_ + 1)
                          .arg(plan_.requests.size()),
                      (static_cast<double>(requestIndex_) + methodFraction) /
                          static_cast<double>(plan_.requests.size()));
}

void ComparisonController::pinMethod(const TunedRequest& tuned) {
    Pin pin{.request = tuned.request};
    if (!tuned.untunedReason.empty()) {
        pin.name = tr("%1, not tuned").arg(QString::fromUtf8(getMethod(getRunningMethod()).label)).toStdString();
        addMethodNote(getRunningMethod(),
                      tr("default settings, not tuned (%1)").arg(QString::fromStdString(tuned.untunedReason)));
    }
    const std::vector<Pin>& pins = session_.document().pins();
    if (std::ranges::contains(pins, pin.request, &Pin::request)) {
        ++pinnedCount_;
    } else if (pins.size() >= Project::maxPins) {
        addMethodNote(getRunningMethod(), tr("not pinned (a project holds at most %1 pins)").arg(Project::maxPins));
    } else {
        ++pinnedCount_;
        addPinToUndoStep(std::move(pin));
    }
}

void ComparisonController::addPinToUndoStep(Pin pin) {
    Document& document = session_.document();
    // A change during a gesture is merged into the gesture's undo step, which must not be replaced.
    const bool isInGesture = document.isInGesture();
    std::vector<Pin> pins = isInGesture ? std::vector<Pin>() : lastUndoStepPins_;
    if (!pins.empty()) {
        // Replaces the latest undo step. Observers see only the new pin, so the others keep their results.
        const QSignalBlocker blocker(document);
        document.history().undo();
    }
    pins.push_back(std::move(pin));
    document.addPins(pins, tr("comparison of all methods"));
    if (!isInGesture) {
        lastUndoStepPins_ = std::move(pins);
    }
}

void ComparisonController::addMethodNote(Method method, const QString& note) {
    auto found = std::ranges::find(notes_, note, &std::pair<QString, QStringList>::first);
    if (found == notes_.end()) {
        found = notes_.insert(found, {note, {}});
    }
    found->second << QString::fromUtf8(getMethod(method).label);
}

void ComparisonController::finishComparison(const QString& cancellationText) {
    if (!std::exchange(isRunning_, false)) {
        return;
    }
    runner_.cancel();
    QStringList sentences;
    for (const auto& [note, labels] : notes_) {
        sentences << QString("%1: %2.").arg(labels.join(", "), note);
    }
    const QString countText = tr("%1 of %2 methods are pinned.").arg(pinnedCount_).arg(getMethods().size());
    Q_EMIT finished(cancellationText.isEmpty() ? countText : cancellationText + ' ' + countText, sentences.join(' '));
}

} // namespace sunder
