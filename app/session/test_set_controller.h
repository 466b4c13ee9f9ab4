#pragma once

#include "app/session/session.h"
#include "core/pipeline/test_set_summary.h"

#include <array>

namespace sunder {

/// Scores the whole test set in the background, for the session's full result and for each pin. A job starts only after
/// the result for the shown item has arrived, and never during a gesture. Use it only on the GUI thread.
class TestSetController : public QObject {
    Q_OBJECT

public:
    struct Result {
        Request request;
        std::optional<TestSetSummary> summary;
        QString error; ///< why there is no summary
    };

    /// Becomes a child of `session`, and must be destroyed before it.
    explicit TestSetController(Session& session);

    /// The controller that was constructed with `session`, which must have one.
    static TestSetController& getAttachedController(const Session& session);

    /// The result for `request`, whichever item it shows, or null if there is none yet. Valid until changed().
    [[nodiscard]] const Result* findResult(const Request& request) const;

    [[nodiscard]] bool isBusy() const { return getProgressFraction().has_value(); }

    /// The completed fraction of a running job, or nullopt if none is running.
    [[nodiscard]] std::optional<double> getProgressFraction() const;

Q_SIGNALS:
    /// A result has arrived, or all were discarded.
    void changed();
    void progressChanged();

private:
    /// Scores the requests of either methods or external systems, one at a time.
    struct Worker {
        bool runsSystems = false;
        Request request; ///< of the latest job
        double progressFraction = 0;
        JobRunner runner;
    };

    /// Whether the document, a pin or the displayed snapshot has the test set scores of `request`.
    [[nodiscard]] bool isInUse(const Request& request, bool includesSnapshot) const;
    [[nodiscard]] const Request* findNextRequest(bool isSystem) const;
    void updateJobs();
    void updateJob(Worker& worker);
    void finishJob(Result result);
    void discardResults();

    Session& session_;
    std::vector<Result> results_;
    /// There are two, so that a slow command does not delay the scores of methods.
    std::array<Worker, 2> workers_;
};

} // namespace sunder
