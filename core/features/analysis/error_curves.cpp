#include "core/features/analysis/error_curves.h"

#include "core/model/config.h"
#include "core/model/parameters.h"
#include "core/nmf/factorization.h"
#include "core/pipeline/cache_keys.h"
#include "core/pipeline/tuning.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace sunder {
namespace {

constexpr Index errorFrameCount = 256;

class ErrorMeter {
public:
    ErrorMeter(const ErrorCurveInput& input, const TaskContext& taskContext)
        : options_(makeSeparationConfig(input.settings).inference), taskContext_(taskContext.withoutProgress()),
          training_(
              sampleMagnitudes(input.training, resolveWindowSamples(input.settings), errorFrameCount, taskContext_)),
          heldOut_(
              sampleMagnitudes(input.heldOut, resolveWindowSamples(input.settings), errorFrameCount, taskContext_)) {}

    [[nodiscard]] ErrorPoint measure(double x, Source source, const Matrix& W) const {
        const auto computeError = [&](const Matrix& V) {
            return computeRelativeError(
                V, reconstructSpectrogram(W, inferActivations(V, W, options_, 0, taskContext_), taskContext_));
        };
        const auto computeErrors = [&](const PerSource<Matrix>& frames) {
            return ReconstructionErrors{.selfError = computeError(frames[source]),
                                        .crossError = computeError(frames[getOtherSource(source)])};
        };
        const bool hasHeldOut = heldOut_.speech.size() > 0 && heldOut_.noise.size() > 0;
        return {x, computeErrors(training_), hasHeldOut ? std::optional(computeErrors(heldOut_)) : std::nullopt};
    }

private:
    InferenceOptions options_;
    TaskContext taskContext_;
    PerSource<Matrix> training_;
    PerSource<Matrix> heldOut_;
};

Settings replaceMethod(Settings settings, Method method) {
    settings.windowSamples = resolveWindowSamples(settings);
    settings.method = method;
    return settings;
}

/// The method whose weights are varied. One without dictionary weights falls back on CRE, which equals Standard at
/// weight 0.
Method getSweptMethod(Method method) {
    const MethodDescriptor& initial = getMethod(getMethod(method).getInitialMethod());
    return initial.tuningAxes.empty() || !initial.hasDictionaries() ? Method::Cre : initial.method;
}

std::string makeStudyKey(const ErrorCurveInput& input, const Settings& settings) {
    return makeCacheKey(input.training, input.heldOut, makeTrainingConfig(settings), settings.separationIterations);
}

/// Returns empty checkpoints at log-spaced iterations from 1 to `iterations`.
PerSource<std::map<int, Matrix>> makeEmptyCheckpoints(int iterations) {
    constexpr int intervals = 12;
    std::map<int, Matrix> checkpoints;
    for (int index = 0; index <= intervals; ++index) {
        checkpoints.try_emplace(static_cast<int>(std::lround(std::pow(iterations, double{1} * index / intervals))));
    }
    return {checkpoints, checkpoints};
}

} // namespace

HeldOutAudio loadHeldOutAudio(Pipeline& pipeline, const Snapshot& snapshot, const TaskContext& taskContext) {
    const Inputs& inputs = snapshot.request.inputs;
    const int rateHz = snapshot.model->settings.rateHz;
    if (!inputs.validationSpeech.empty() && !inputs.validationNoise.empty()) {
        return {HeldOutAudio::Kind::Validation,
                {pipeline.loadClips(inputs.validationSpeech, rateHz, taskContext),
                 pipeline.loadClips(inputs.validationNoise, rateHz, taskContext)}};
    }
    if (snapshot.spectra && snapshot.spectra->mixture->speech) {
        const Mixture& mixture = *snapshot.spectra->mixture;
        return {HeldOutAudio::Kind::Test,
                {{makeClip("speech", *mixture.speech, rateHz)}, {makeClip("noise", *mixture.noise, rateHz)}}};
    }
    return {};
}

TrainingSet loadBasisStatisticsAudio(Pipeline& pipeline, const Snapshot& snapshot, const TaskContext& taskContext) {
    return snapshot.training.speech.empty() ? loadHeldOutAudio(pipeline, snapshot, taskContext).audio
                                            : snapshot.training;
}

ErrorCurves computeErrorsByIteration(Pipeline& pipeline, const ErrorCurveInput& input, const TaskContext& taskContext) {
    const Settings settings = replaceMethod(input.settings, getMethod(input.settings.method).getInitialMethod());
    const auto compute = [&] {
        auto checkpoints = makeEmptyCheckpoints(settings.iterations);
        const auto saveCheckpoint = [&](Source source, int iteration, const ReconstructionErrors&, const Matrix& W) {
            if (const auto found = checkpoints[source].find(iteration); found != checkpoints[source].end()) {
                found->second = W;
            }
        };
        // Use a new Pipeline: a cache hit in the shared one would skip the onIteration callback.
        Pipeline().train(input.training, settings, taskContext.makeSubrange(0, 0.8), {.onIteration = saveCheckpoint});
        const ErrorMeter meter(input, taskContext);
        ErrorCurves curves;
        for (const Source source : bothSources) {
            for (const auto& [iteration, W] : checkpoints[source]) {
                curves[source].push_back(meter.measure(iteration, source, W));
            }
        }
        return curves;
    };
    return *pipeline.cache().get<ErrorCurves>(makeStudyKey(input, settings), compute, [](const ErrorCurves& curves) {
        return 2 * curves.speech.size() * sizeof(ErrorPoint);
    });
}

PerSource<TuningAxis> getWeightAxes(const Settings& settings) {
    const std::vector<TuningAxis> axes = getSweepAxes(replaceMethod(settings, getSweptMethod(settings.method)));
    return {axes.front(), axes.back()};
}

ErrorCurves computeErrorsByWeight(Pipeline& pipeline, const ErrorCurveInput& input,
                                  const std::function<void(const ErrorCurves&)>& onPoint,
                                  const TaskContext& taskContext) {
    Settings settings = replaceMethod(input.settings, getSweptMethod(input.settings.method));
    const PerSource<TuningAxis> axes = getWeightAxes(settings);
    const std::size_t count = std::min(axes.speech.values.size(), axes.noise.values.size());
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(count);
    const ErrorMeter meter(input, taskContext);
    ErrorCurves curves;
    // Each dictionary depends only on its own weight, so one training run gives a point of both curves.
    for (std::size_t index = 0; index < count; ++index) {
        for (const Source source : bothSources) {
            getParameter(axes[source].key).set(settings, axes[source].values[index]);
        }
        const auto points = pipeline.cache().get<PerSource<ErrorPoint>>(makeStudyKey(input, settings), [&] {
            const ModelPtr model = pipeline.train(input.training, settings, taskContexts[index]);
            return PerSource{meter.measure(axes.speech.values[index], Source::Speech, model->speech.bases),
                             meter.measure(axes.noise.values[index], Source::Noise, model->noise.bases)};
        });
        curves.speech.push_back(points->speech);
        curves.noise.push_back(points->noise);
        if (onPoint) {
            onPoint(curves);
        }
    }
    return curves;
}

} // namespace sunder
