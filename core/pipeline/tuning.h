#pragma once

#include "core/model/method.h"
#include "core/pipeline/pipeline.h"

namespace sunder {

/// BSS Eval SDR allows a 512-tap filter, so it would not penalize a setting that suppresses whole bands.
inline constexpr Score Scores::* defaultTuningScore = &Scores::siSdr;

/// Training audio, and separate validation mixtures.
struct TuningSet {
    TrainingSet training;
    std::vector<MixturePtr> validation;
    bool usesHeldOutAudio = false; ///< whether some of the validation audio was taken out of the training audio
};

/// Mixes the validation speech and noise at `snrDb`. For a source with no validation audio, about 15% of its training
/// audio (at most 30 s) is held out. Throws Error if there is too little, or if a clip is in both sets. A source with
/// validation audio may have no training audio.
TuningSet makeTuningSet(const TrainingSet& training, const TrainingSet& validation, double snrDb);

/// The same from files. It reads neither the mixture nor the test audio.
TuningSet loadTuningSet(Pipeline& pipeline, const Inputs& inputs, const Settings& settings,
                        const TaskContext& taskContext = {});

/// The part of `inputs` that tuning `method` reads. A method that is not trained reads a source's training audio only
/// if that source has no validation audio.
Inputs selectTuningInputs(const Inputs& inputs, Method method);

/// "speech", "noise" or "speech and noise": the sources with neither validation nor training audio. Empty if both have
/// some.
std::string findMissingTuningSources(const Inputs& inputs);

/// The results of one grid point. Each mean is over the seeds and validation mixtures for which it is defined.
struct SweepPoint {
    Settings settings;         ///< with the first seed
    std::vector<int> position; ///< its index on each axis
    Scores scores;
    std::optional<DistortionMetrics> tradeOff;
    std::vector<std::vector<Scores>> mixtureScores; ///< by seed, then by validation mixture
};

struct Sweep {
    std::vector<TuningAxis> axes;
    std::vector<SweepPoint> points;                             ///< the last axis varies fastest
    Scores unprocessed = Scores::makeUndefined("not computed"); ///< the validation mixtures' means
    std::vector<Scores> unprocessedMixtureScores;               ///< by validation mixture

    /// The point with the highest `metric`. Throws Error if none has it.
    [[nodiscard]] const SweepPoint& findBestPoint(Score Scores::* metric = defaultTuningScore) const;

    /// A warning if `point` scores below the unprocessed mixtures in `metric`.
    [[nodiscard]] std::optional<std::string> findDegradationWarning(const SweepPoint& point,
                                                                    const Metric& metric) const;

    /// A warning for each axis on which `point` is at an end of the grid but not at the limit of the parameter.
    [[nodiscard]] std::vector<std::string> getBoundaryWarnings(const SweepPoint& point) const;
};

/// The axes that the tune view maps and `train --tune` searches: the method's weights, or else its fallback axis.
std::vector<TuningAxis> getSweepAxes(const Settings& settings);

/// The index on each axis of the value nearest to that in `settings`.
std::vector<int> findNearestGridPosition(const std::vector<TuningAxis>& axes, const Settings& settings);

/// Formats the parameters of `axes`, for example "λS 0.5, λN 0.1".
std::string formatAxisValues(const Settings& settings, const std::vector<TuningAxis>& axes);

inline constexpr int maxTuningSeedCount = 20;

/// The number of seeds that a grid search uses: `requestedCount`, or 1 if the seed has no effect on `method`.
int resolveSeedCount(Method method, int requestedCount);

struct SweepRequest {
    Settings settings;
    std::vector<TuningAxis> axes; ///< usually getSweepAxes(); with none, the grid has one point
    ScoreSet scoreSet = ScoreSet::SdrOnly;
    /// Called on the search's thread each time that a point gains a seed. Every point has its first seed before any has
    /// its second.
    std::function<void(const SweepPoint&)> onPoint;
    /// Repeats the grid with the seeds `settings.seed + i`, which wrap around after the largest valid seed.
    int seedCount = 1;
};

/// Scores every combination of the axes' values. Dictionaries stay in the pipeline's cache, so CRE's 7 x 7 points
/// cost 14 trainings for each seed, and another search of the same training audio costs none. Throws Error unless
/// `seedCount` is from 1 to maxTuningSeedCount.
Sweep runGridSearch(Pipeline& pipeline, const TuningSet& set, const SweepRequest& request,
                    const TaskContext& taskContext = {});

} // namespace sunder
