#include "app/session/tuner.h"

#include <algorithm>
#include <ranges>

namespace sunder {

Tuner::Tuner(Session& session) : session_(session) {
    connect(&session.document(), &Document::requestChanged, this, &Tuner::onRequestChanged);
    connect(&session, &Session::stateChanged, this, &Tuner::onRequestChanged);
    connect(&session, &Session::recomputing, this, [this] { searchInputs_.reset(); });
    connect(&sweepRunner_, &JobRunner::failed, this,
            [this](const QString& message) { finishSearch(State::Unavailable, message); });
}

void Tuner::setActive(bool active) {
    active_ = active;
    if (active) {
        onRequestChanged();
    } else {
        isAutoTunePending_ = false;
        sweepRunner_.cancel();
        pointRunner_.cancel();
    }
}

void Tuner::setMetric(const Metric& metric) {
    metric_ = &metric;
    if (findCheapestScoreSet(metric.member) > scoreSet_) {
        scoreSet_ = findCheapestScoreSet(metric.member);
        searchInputs_.reset();
    }
    updateSummary();
    onRequestChanged();
}

void Tuner::setSeedCount(int seedCount) {
    seedCount_ = seedCount;
    onRequestChanged();
}

Settings Tuner::getNormalizedSettings() const {
    Settings settings = session_.document().settings();
    for (const Parameter& parameter : getParameters()) {
        if (!getMethod(settings.method).usesParameter(parameter.key)) {
            parameter.set(settings, parameter.defaultValue);
        }
    }
    return settings;
}

void Tuner::onRequestChanged() {
    if (!active_) {
        return;
    }
    const Inputs& inputs = session_.document().inputs();
    const Method method = session_.document().settings().method;
    SearchInputs searchInputs{selectTuningInputs(inputs, method), getNormalizedSettings(),
                              resolveSeedCount(method, seedCount_)};
    searchInputs.inputs.model = inputs.model;
    const std::vector<TuningAxis> axes = getSweepAxes(searchInputs.settings);
    for (const TuningAxis& axis : axes) {
        getParameter(axis.key).set(searchInputs.settings, axis.values.front());
    }
    if (searchInputs != searchInputs_) {
        searchInputs_ = std::move(searchInputs);
        sweepRunner_.cancel();
        pointRunner_.cancel();
        sweep_ = {.axes = axes};
        summary_.reset();
        offGridPoint_.reset();
        isAutoTunePending_ = false;
        state_ = State::Running;
        if (inputs.model) {
            finishSearch(State::Unavailable,
                         tr("A model from a file cannot be tuned. Give training speech and noise."));
        } else if (!session_.document().request().hasModelInputs()) {
            finishSearch(State::Unavailable, tr("Give training speech and noise, and the map fills in here."));
        } else if (const std::string sources = findMissingTuningSources(inputs); !sources.empty()) {
            finishSearch(State::Unavailable,
                         tr("This method is not trained, but tuning it needs audio other than the test audio. Give "
                            "validation or training %1, and the map fills in here.")
                             .arg(QString::fromStdString(sources)));
        } else if (axes.empty()) {
            finishSearch(State::Unavailable, tr("This method has nothing to tune."));
        }
    }
    // The session's result has priority for the CPU.
    if (session_.state() == Session::State::Working) {
        pointRunner_.cancel();
    } else if (state_ == State::Running && !sweepRunner_.isBusy()) {
        startSearch();
    } else if (state_ == State::Finished && currentPoint() == nullptr && session_.state() == Session::State::Ready) {
        scoreCurrent();
    }
    Q_EMIT changed();
}

void Tuner::startSearch() {
    sweepRunner_.start(
        [this, searchInputs = *searchInputs_, axes = sweep_.axes, scoreSet = scoreSet_](const TaskContext& taskContext,
                                                                                        const JobRunner::Post& post) {
            Pipeline& pipeline = session_.pipeline();
            const auto onPoint = [&](const SweepPoint& point) { post([this, point] { addPoint(point); }); };
            return sunder::runGridSearch(
                pipeline,
                loadTuningSet(pipeline, searchInputs.inputs, searchInputs.settings, taskContext.withoutProgress()),
                {searchInputs.settings, axes, scoreSet, onPoint, searchInputs.seedCount}, taskContext);
        },
        [this](Sweep finished) {
            sweep_ = std::move(finished);
            finishSearch(State::Finished);
            if (isAutoTunePending_) {
                applyBestPoint();
            }
            onRequestChanged();
        });
}

void Tuner::scoreCurrent() {
    pointRunner_.start(
        [this, inputs = searchInputs_->inputs, settings = getNormalizedSettings(), scoreSet = scoreSet_,
         seedCount = searchInputs_->seedCount](const TaskContext& taskContext) {
            Pipeline& pipeline = session_.pipeline();
            return sunder::runGridSearch(pipeline, loadTuningSet(pipeline, inputs, settings, taskContext),
                                         {.settings = settings, .scoreSet = scoreSet, .seedCount = seedCount},
                                         taskContext);
        },
        [this](const Sweep& single) {
            offGridPoint_ = single.points.front();
            Q_EMIT changed();
        });
}

void Tuner::addPoint(const SweepPoint& point) {
    const auto found = std::ranges::find(sweep_.points, point.position, &SweepPoint::position);
    if (found == sweep_.points.end()) {
        sweep_.points.push_back(point);
    } else if (found->mixtureScores.size() < point.mixtureScores.size()) {
        *found = point;
    } else {
        return; // a resumed search repeats its earlier points
    }
    Q_EMIT changed();
}

void Tuner::updateSummary() {
    const auto isScored = [this](const SweepPoint& point) { return (point.scores.*metric_->member).has_value(); };
    summary_.reset();
    if (state_ == State::Finished && std::ranges::any_of(sweep_.points, isScored)) {
        summary_ = summarizeSweep(sweep_, *metric_);
    }
}

Tuner::Progress Tuner::getProgress() const {
    Progress progress{.seedCount = searchInputs_ ? searchInputs_->seedCount : 1};
    for (const TuningAxis& axis : sweep_.axes) {
        progress.pointCount *= static_cast<int>(axis.values.size());
    }
    for (const SweepPoint& point : sweep_.points) {
        progress.evaluationCount += static_cast<int>(point.mixtureScores.size());
    }
    return progress;
}

void Tuner::finishSearch(State state, const QString& message) {
    state_ = state;
    message_ = message;
    updateSummary();
    Q_EMIT changed();
}

void Tuner::stop() {
    if (state_ == State::Running) {
        sweepRunner_.cancel();
        isAutoTunePending_ = false;
        finishSearch(State::Stopped);
    }
}

void Tuner::resume() {
    if (state_ == State::Stopped) {
        state_ = State::Running;
        onRequestChanged();
    }
}

const SweepPoint* Tuner::bestPoint() const {
    return summary_ ? &sweep_.points[summary_->bestIndex] : nullptr;
}

const SweepPoint* Tuner::currentPoint() const {
    const Settings settings = getNormalizedSettings();
    if (const auto found = std::ranges::find(sweep_.points, settings, &SweepPoint::settings);
        found != sweep_.points.end()) {
        return &*found;
    }
    return offGridPoint_ && offGridPoint_->settings == settings ? &*offGridPoint_ : nullptr;
}

void Tuner::applyBestPoint() {
    resume();
    isAutoTunePending_ = state_ == State::Running;
    if (const SweepPoint* point = bestPoint()) {
        applyGridPoint(point->position);
        Q_EMIT tuned(tr("Tuned to %1.").arg(formatRequestSummary(session_.document().request())));
    }
    Q_EMIT changed();
}

void Tuner::applyGridPoint(const std::vector<int>& position) {
    isAutoTunePending_ = false;
    Settings settings = session_.document().settings();
    for (const auto& [axis, index] : std::views::zip(sweep_.axes, position)) {
        getParameter(axis.key).set(settings, axis.values[index]);
    }
    session_.document().setSettings(settings, tr("selection of a grid point"));
}

} // namespace sunder
