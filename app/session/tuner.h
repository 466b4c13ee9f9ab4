#pragma once

#include "app/session/session.h"
#include "core/pipeline/tuning_summary.h"

namespace sunder {

/// Runs a grid search over the tuning axes of the document's method, on validation audio. While it is active, it
/// restarts when the document changes the search's inputs.
class Tuner : public QObject {
    Q_OBJECT

public:
    enum class State {
        Unavailable, ///< see message()
        Running,
        Stopped,
        Finished
    };

    explicit Tuner(Session& session);

    /// An inactive tuner computes nothing. When it is reactivated, it resumes from the cached dictionaries.
    void setActive(bool active);

    void setMetric(const Metric& metric);
    [[nodiscard]] const Metric& metric() const { return *metric_; }

    /// Sets SweepRequest::seedCount, and restarts the grid search if the method uses the seed.
    void setSeedCount(int seedCount);
    [[nodiscard]] int getSeedCount() const { return seedCount_; }

    void stop();
    void resume();

    /// Applies the best point's settings to the document, as soon as the grid search is finished.
    void applyBestPoint();
    [[nodiscard]] bool isAutoTunePending() const { return isAutoTunePending_; }
    void applyGridPoint(const std::vector<int>& position);

    [[nodiscard]] State state() const { return state_; }
    [[nodiscard]] const QString& message() const { return message_; }
    [[nodiscard]] bool isBusy() const { return state_ == State::Running || pointRunner_.isBusy(); }

    /// The points evaluated so far, in unspecified order, each with the seeds that it has so far.
    [[nodiscard]] const Sweep& sweep() const { return sweep_; }

    struct Progress {
        int pointCount = 1;
        int seedCount = 1;
        int evaluationCount = 0; ///< of `pointCount * seedCount`
    };
    [[nodiscard]] Progress getProgress() const;

    /// Set exactly when bestPoint() is not null.
    [[nodiscard]] const std::optional<SweepSummary>& getSummary() const { return summary_; }

    /// Null until the grid search is finished, or if the metric is undefined at every point.
    [[nodiscard]] const SweepPoint* bestPoint() const;

    /// The validation scores of the document's current settings, or null until they are computed.
    [[nodiscard]] const SweepPoint* currentPoint() const;

Q_SIGNALS:
    void changed();

    void tuned(const QString& message);

private:
    /// Everything that the grid search depends on.
    struct SearchInputs {
        Inputs inputs;
        Settings settings;
        int seedCount = 1;

        bool operator==(const SearchInputs&) const = default;
    };

    void onRequestChanged();
    void startSearch();
    void scoreCurrent();
    void addPoint(const SweepPoint& point);
    void updateSummary();
    void finishSearch(State state, const QString& message = {});
    [[nodiscard]] Settings getNormalizedSettings() const;

    Session& session_;
    const Metric* metric_ = &findMetric(defaultTuningScore);
    ScoreSet scoreSet_ = ScoreSet::SdrOnly;
    int seedCount_ = 1;
    bool active_ = false;
    bool isAutoTunePending_ = false;
    State state_ = State::Unavailable;
    QString message_;
    std::optional<SearchInputs> searchInputs_;
    Sweep sweep_;
    std::optional<SweepSummary> summary_;
    std::optional<SweepPoint> offGridPoint_;
    JobRunner sweepRunner_;
    JobRunner pointRunner_;
};

} // namespace sunder
