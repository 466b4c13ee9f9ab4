#pragma once

#include "app/session/document.h"
#include "app/session/job_runner.h"
#include "app/session/training_progress.h"
#include "core/pipeline/pipeline.h"

#include <QStringList>
#include <QTimer>

#include <array>

namespace sunder {

/// A pin with its full result.
struct PinnedResult {
    QString name;
    Request request;
    SnapshotPtr snapshot;           ///< null while it is being computed, or if that failed
    QString error;                  ///< the error message, if it failed
    bool needsConfirmation = false; ///< its system's command has not run; `error` says so
};

/// Whether `a` and `b` are separations of the same mixture.
bool areComparable(const Snapshot& a, const Snapshot& b);

/// Recomputes the document's result on each change: first a preview, if training is needed, then the full result. Use
/// it only on the GUI thread, except for the functions that are marked thread-safe.
class Session : public QObject {
    Q_OBJECT

public:
    enum class State {
        Ready,     ///< snapshot() is the full result of the document
        Working,   ///< snapshot() is a preview, or the result of an earlier request
        Cancelled, ///< like Working, but no job is running
        Failed     ///< see error(); snapshot() holds at most the recording
    };

    Session();

    Document& document() { return document_; }
    [[nodiscard]] const Document& document() const { return document_; }

    /// Thread-safe. The pipeline outlives every view.
    Pipeline& pipeline() { return pipeline_; }

    /// The latest result. Never null, though its members may be. For a long recording, its request holds the time range
    /// that was separated.
    [[nodiscard]] const SnapshotPtr& snapshot() const { return snapshot_; }

    /// Computes `request` in the same way as the document's request. Thread-safe.
    SnapshotPtr compute(const Request& request, const TaskContext& taskContext, const TrainingObserver& observer = {});

    /// Returns the model of `request`, with the request's separation settings. Thread-safe.
    ModelPtr computeModel(const Request& request, const TaskContext& taskContext);

    /// The progress of the running full-quality training, or null. Previews report none.
    [[nodiscard]] const TrainingProgress* trainingProgress() const {
        return trainingProgress_ ? &*trainingProgress_ : nullptr;
    }

    /// One result for each of the document's pins, in the same order.
    [[nodiscard]] const std::vector<PinnedResult>& pinned() const { return pinned_; }

    /// The distinct commands of the pins that need confirmation.
    [[nodiscard]] QStringList listUnconfirmedCommands() const;

    /// Allows `commands` to run until the program exits, and computes their pins. Pass only commands that the user has
    /// typed, or has seen and confirmed.
    void confirmCommands(const QStringList& commands);

    /// Computes the failed pins again.
    void retryFailedPins();

    [[nodiscard]] State state() const { return state_; }
    [[nodiscard]] const QString& error() const { return error_; }

    /// Whether neither the result nor a pin is being computed.
    [[nodiscard]] bool isIdle() const;

    void cancel();

    /// Restarts a cancelled computation.
    void resume() { startInitialJob(); }

    /// Recomputes the result and the pins, since their input files may have changed.
    void recompute();

Q_SIGNALS:
    void snapshotChanged();
    /// trainingProgress() changed or became null.
    void trainingProgressChanged();
    /// A pin was added, removed or renamed, or its result has arrived.
    void pinnedChanged();
    void stateChanged();
    /// Data derived from the input files may be stale.
    void recomputing();
    void progressed(const QString& activity, double fraction);

private:
    /// Computes the pins of either methods or external systems, one at a time.
    struct PinWorker {
        bool runsSystems = false;
        Request request; ///< of the latest job
        JobRunner runner;
    };

    void onRequestChanged();
    void startInitialJob();
    void startFullJob();
    void publishSnapshot(SnapshotPtr snapshot);
    void onJobFailed(const QString& message);
    void setState(State state);
    void clearTrainingProgress();
    void synchronizePins();
    void computeNextPin(PinWorker& worker);
    void finishPin(PinWorker& worker, const SnapshotPtr& snapshot, const QString& error);

    Document document_;
    Pipeline pipeline_;
    SnapshotPtr snapshot_ = std::make_shared<const Snapshot>();
    SnapshotPtr fallbackSnapshot_; ///< the fallback snapshot if the running request fails
    std::optional<TrainingProgress> trainingProgress_;
    std::vector<PinnedResult> pinned_;
    State state_ = State::Ready;
    QString error_;
    Request runningRequest_; ///< the request of the latest initial job
    bool isInitialJobRunning_ = false;
    QTimer fullJobTimer_; ///< delays the full training during a drag
    JobRunner runner_;
    /// There are two, so that a slow command does not delay the pins of methods.
    std::array<PinWorker, 2> pinWorkers_;
};

} // namespace sunder
