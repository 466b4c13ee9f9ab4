#pragma once

#include "core/features/analysis/reconstruction.h"
#include "core/model/method.h"
#include "core/pipeline/pipeline.h"

namespace sunder {

/// Speech and noise that a snapshot's model was not trained on.
struct HeldOutAudio {
    enum class Kind { None, Validation, Test };

    Kind kind = Kind::None;
    TrainingSet audio;
};

/// Returns the validation audio if both sources have some, else the mixture's references, else Kind::None. `snapshot`
/// must have a model.
HeldOutAudio loadHeldOutAudio(Pipeline& pipeline, const Snapshot& snapshot, const TaskContext& taskContext = {});

/// Returns the training audio or, for a model loaded from a file, the held-out audio, which may be empty.
TrainingSet loadBasisStatisticsAudio(Pipeline& pipeline, const Snapshot& snapshot, const TaskContext& taskContext = {});

/// One dictionary's errors at one iteration or weight. Training and held-out audio use the same sampling and inference,
/// so a gap between their errors is due to the audio and not to the measurement.
struct ErrorPoint {
    double x = 0;
    ReconstructionErrors training;
    std::optional<ReconstructionErrors> heldOut;
};

using ErrorCurves = PerSource<std::vector<ErrorPoint>>;

struct ErrorCurveInput {
    TrainingSet training;
    TrainingSet heldOut; ///< may be empty
    Settings settings;
};

/// Retrains and measures both dictionaries at up to 13 log-spaced iterations. For a method that is not in the paper,
/// these are the iterations of its CRE initialization.
ErrorCurves computeErrorsByIteration(Pipeline& pipeline, const ErrorCurveInput& input,
                                     const TaskContext& taskContext = {});

/// Returns the axis of each dictionary's discriminative weight: that of the method in `settings`, or else that of CRE.
PerSource<TuningAxis> getWeightAxes(const Settings& settings);

/// Trains at each value of getWeightAxes(), sharing the cache with tuning. `onPoint` receives the partial curves after
/// each value.
ErrorCurves computeErrorsByWeight(Pipeline& pipeline, const ErrorCurveInput& input,
                                  const std::function<void(const ErrorCurves&)>& onPoint = {},
                                  const TaskContext& taskContext = {});

} // namespace sunder
