#include "core/pipeline/tuning.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dataset/train_validation_split.h"
#include "core/model/parameters.h"
#include "core/pipeline/training_checks.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace sunder {
namespace {

constexpr double validationFraction = 0.15;

TrainValidationSplit splitSource(const TrainingSet& training, const TrainingSet& validation, Source source) {
    if (!training.getClips(source).empty()) {
        requireTrainingDuration(training.getClips(source), source);
    }
    const std::string name = source == Source::Speech ? "speech" : "noise";
    if (validation.getClips(source).empty()) {
        TrainValidationSplit parts = splitTrainValidation(training.getClips(source), validationFraction);
        if (parts.validation.empty() || !hasTrainingDuration(parts.training)) {
            throw Error("There is too little " + name + " to hold some out for tuning. Add more, or give validation " +
                        name);
        }
        return parts;
    }
    for (const ClipPtr& validationClip : validation.getClips(source)) {
        for (const ClipPtr& trainingClip : training.getClips(source)) {
            if (areOverlapping(*validationClip, *trainingClip)) {
                throw Error(validationClip->origin.name, "is validation " + name + ", but is also trained on as " +
                                                             trainingClip->origin.name +
                                                             ". Tuning needs audio that training has not seen");
            }
        }
    }
    return {training.getClips(source), validation.getClips(source)};
}

Score computeMeanScore(const std::vector<Evaluation>& evaluations, Score Scores::* member) {
    double sum = 0;
    int count = 0;
    for (const Evaluation& evaluation : evaluations) {
        sum += (evaluation.scores.*member).value_or(0);
        count += (evaluation.scores.*member).has_value() ? 1 : 0;
    }
    return count > 0 ? Score(sum / count) : evaluations.front().scores.*member;
}

Scores computeMeanScores(const std::vector<Evaluation>& evaluations) {
    Scores means;
    for (const Metric& metric : listMetrics()) {
        means.*metric.member = computeMeanScore(evaluations, metric.member);
    }
    return means;
}

std::optional<DistortionMetrics> computeMeanDistortion(const std::vector<Evaluation>& evaluations) {
    const auto count = static_cast<double>(std::ranges::count_if(
        evaluations, [](const Evaluation& evaluation) { return evaluation.distortion.has_value(); }));
    if (count == 0) {
        return std::nullopt;
    }
    DistortionMetrics mean;
    for (const Evaluation& evaluation : evaluations) {
        mean.speechDistortionDb += evaluation.distortion.value_or(DistortionMetrics()).speechDistortionDb / count;
        mean.residualNoiseDb += evaluation.distortion.value_or(DistortionMetrics()).residualNoiseDb / count;
    }
    return mean;
}

std::vector<SweepPoint> makeGridPoints(const SweepRequest& request) {
    std::vector<SweepPoint> points{{.settings = request.settings}};
    for (const TuningAxis& axis : request.axes) {
        std::vector<SweepPoint> extended;
        for (const SweepPoint& point : points) {
            for (int i = 0; i < std::ssize(axis.values); ++i) {
                SweepPoint& next = extended.emplace_back(point);
                next.position.push_back(i);
                getParameter(axis.key).set(next.settings, axis.values[i]);
            }
        }
        points = std::move(extended);
    }
    return points;
}

/// Orders the points in squares of increasing size, each starting at its corner. That point trains one new dictionary
/// for each axis in parallel, and the rest of the square's edge needs no training.
std::vector<SweepPoint*> orderForEvaluation(std::vector<SweepPoint>& points) {
    std::vector<SweepPoint*> order;
    order.reserve(points.size());
    for (SweepPoint& point : points) {
        order.push_back(&point);
    }
    std::ranges::stable_sort(order, {}, [](const SweepPoint* point) {
        const auto [lowest, highest] =
            point->position.empty() ? std::ranges::minmax({0}) : std::ranges::minmax(point->position);
        return std::pair(highest, -lowest);
    });
    return order;
}

Settings offsetSeed(Settings settings, int seedIndex) {
    if (seedIndex == 0) {
        return settings; // an invalid seed must fail validation, not wrap around
    }
    const auto validSeedCount = static_cast<std::uint64_t>(getParameter("seed").maximum) + 1;
    settings.seed = static_cast<std::uint32_t>((std::uint64_t{settings.seed} + seedIndex) % validSeedCount);
    return settings;
}

/// Evaluates `settings` on each validation mixture, without keeping the audio. `spectra` caches the mixtures' STFTs.
std::vector<Evaluation> evaluateOnValidationMixtures(const Model& model, const Settings& settings, const TuningSet& set,
                                                     ScoreSet scoreSet, std::vector<MixtureSpectraPtr>& spectra,
                                                     const TaskContext& taskContext) {
    const std::unique_ptr<MaskEstimator> estimator = makeMaskEstimator(model, settings);
    std::vector<Evaluation> evaluations(spectra.size());
    parallelFor(std::ssize(spectra), [&](Index i) {
        if (!spectra[i] || spectra[i]->windowSamples != model.settings.windowSamples) {
            spectra[i] = analyzeMixture(set.validation[i], model.settings.windowSamples, taskContext);
        }
        const Evaluation evaluation = evaluateEstimator(*estimator, *spectra[i], scoreSet, taskContext);
        evaluations[i] = {.scores = evaluation.scores, .distortion = evaluation.distortion};
    });
    return evaluations;
}

std::vector<Scores> extractMixtureScores(const std::vector<Evaluation>& evaluations) {
    return {std::from_range, evaluations | std::views::transform(&Evaluation::scores)};
}

} // namespace

TuningSet makeTuningSet(const TrainingSet& training, const TrainingSet& validation, double snrDb) {
    TrainValidationSplit speech = splitSource(training, validation, Source::Speech);
    TrainValidationSplit noise = splitSource(training, validation, Source::Noise);
    TuningSet set{.training = {std::move(speech.training), std::move(noise.training)},
                  .usesHeldOutAudio = validation.speech.empty() || validation.noise.empty()};
    const ClipPtr allNoise = joinClips(noise.validation);
    for (std::size_t i = 0; i < speech.validation.size(); ++i) {
        set.validation.push_back(mixAtSnr(*speech.validation[i], *allNoise, snrDb, computeNoiseOffsetSeconds(i)));
    }
    return set;
}

TuningSet loadTuningSet(Pipeline& pipeline, const Inputs& inputs, const Settings& settings,
                        const TaskContext& taskContext) {
    validate(settings);
    const int rateHz = resolveRateHz(settings);
    const TrainingSet training = pipeline.loadTrainingSet(inputs, rateHz, taskContext.makeSubrange(0, 0.8));
    const Inputs validation{.speech = inputs.validationSpeech, .noise = inputs.validationNoise};
    return makeTuningSet(training, pipeline.loadTrainingSet(validation, rateHz, taskContext.makeSubrange(0.8, 1)),
                         settings.snrDb);
}

Inputs selectTuningInputs(const Inputs& inputs, Method method) {
    Inputs selected{.validationSpeech = inputs.validationSpeech, .validationNoise = inputs.validationNoise};
    const bool acceptsTrainingAudio = getMethod(method).acceptsTrainingAudio();
    if (acceptsTrainingAudio || inputs.validationSpeech.empty()) {
        selected.speech = inputs.speech;
    }
    if (acceptsTrainingAudio || inputs.validationNoise.empty()) {
        selected.noise = inputs.noise;
    }
    return selected;
}

std::string findMissingTuningSources(const Inputs& inputs) {
    const bool hasSpeech = !inputs.speech.empty() || !inputs.validationSpeech.empty();
    if (inputs.noise.empty() && inputs.validationNoise.empty()) {
        return hasSpeech ? "noise" : "speech and noise";
    }
    return hasSpeech ? "" : "speech";
}

std::vector<TuningAxis> getSweepAxes(const Settings& settings) {
    const MethodDescriptor& method = getMethod(settings.method);
    if (method.tuningAxes.empty()) {
        return {method.fallbackAxis};
    }
    return settings.protection == Protection::On && !method.protectedTuningAxes.empty() ? method.protectedTuningAxes
                                                                                        : method.tuningAxes;
}

std::vector<int> findNearestGridPosition(const std::vector<TuningAxis>& axes, const Settings& settings) {
    std::vector<int> position;
    position.reserve(axes.size());
    for (const TuningAxis& axis : axes) {
        const auto distance = [target = getParameter(axis.key).get(settings)](double value) {
            return std::abs(value - target);
        };
        position.push_back(static_cast<int>(std::ranges::min_element(axis.values, {}, distance) - axis.values.begin()));
    }
    return position;
}

std::string formatAxisValues(const Settings& settings, const std::vector<TuningAxis>& axes) {
    std::string text;
    for (const TuningAxis& axis : axes) {
        const Parameter& tuned = getParameter(axis.key);
        text +=
            std::format("{}{} {}", text.empty() ? "" : ", ", tuned.getShortName(), tuned.format(tuned.get(settings)));
    }
    return text;
}

int resolveSeedCount(Method method, int requestedCount) {
    return getMethod(method).usesParameter("seed") ? requestedCount : 1;
}

const SweepPoint& Sweep::findBestPoint(Score Scores::* metric) const {
    const auto found = std::ranges::max_element(points, {}, [&](const SweepPoint& point) {
        return (point.scores.*metric).value_or(-std::numeric_limits<double>::infinity());
    });
    if (found == points.end() || !(found->scores.*metric)) {
        throw Error("No setting has a score on the validation audio" +
                    (points.empty() ? "" : ": " + (found->scores.*metric).error()));
    }
    return *found;
}

std::optional<std::string> Sweep::findDegradationWarning(const SweepPoint& point, const Metric& metric) const {
    if (!metric.isWorse(point.scores, unprocessed)) {
        return std::nullopt;
    }
    return std::format("The best setting is worse than no processing: its {} is {}, against {}.", metric.label,
                       metric.format(point.scores), metric.format(unprocessed));
}

std::vector<std::string> Sweep::getBoundaryWarnings(const SweepPoint& point) const {
    std::vector<std::string> warnings;
    for (const TuningAxis& axis : axes) {
        const Parameter& tuned = getParameter(axis.key);
        const double value = tuned.get(point.settings);
        const bool isAtTop = value == axis.values.back() && value < tuned.maximum;
        if (isAtTop || (value == axis.values.front() && value > tuned.minimum)) {
            warnings.push_back("The best " + std::string(tuned.getShortName()) + ", " + tuned.format(value) +
                               ", is at the edge of the range tried: a " + (isAtTop ? "higher" : "lower") +
                               " value may be better.");
        }
    }
    return warnings;
}

Sweep runGridSearch(Pipeline& pipeline, const TuningSet& set, const SweepRequest& request,
                    const TaskContext& taskContext) {
    if (set.validation.empty()) {
        throw Error("There is no validation audio to tune on");
    }
    if (request.seedCount < 1 || request.seedCount > maxTuningSeedCount) {
        throw Error(
            std::format("The seed count is {}, but must be from 1 to {}", request.seedCount, maxTuningSeedCount));
    }
    Sweep result{.axes = request.axes, .points = makeGridPoints(request)};
    std::vector<Evaluation> unprocessed(set.validation.size());
    parallelFor(std::ssize(unprocessed), [&](Index i) {
        unprocessed[i].scores =
            set.validation[i]->score(set.validation[i]->samples, request.scoreSet, taskContext.withoutProgress());
    });
    result.unprocessed = computeMeanScores(unprocessed);
    result.unprocessedMixtureScores = extractMixtureScores(unprocessed);

    const std::vector<SweepPoint*> order = orderForEvaluation(result.points);
    const int seedCount = resolveSeedCount(request.settings.method, request.seedCount);
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(order.size() * seedCount);
    std::vector<MixtureSpectraPtr> spectra(set.validation.size());
    std::vector<std::vector<Evaluation>> evaluationsByPoint(order.size());
    for (std::size_t step = 0; step < taskContexts.size(); ++step) {
        SweepPoint& point = *order[step % order.size()];
        const Settings settings = offsetSeed(point.settings, static_cast<int>(step / order.size()));
        const ModelPtr model = pipeline.train(set.training, settings, taskContexts[step].makeSubrange(0, 0.9));
        const std::vector<Evaluation> evaluations = evaluateOnValidationMixtures(
            *model, settings, set, request.scoreSet, spectra, taskContext.withoutProgress());
        std::vector<Evaluation>& pointEvaluations = evaluationsByPoint[step % order.size()];
        pointEvaluations.append_range(evaluations);
        point.mixtureScores.push_back(extractMixtureScores(evaluations));
        point.scores = computeMeanScores(pointEvaluations);
        point.tradeOff = computeMeanDistortion(pointEvaluations);
        taskContexts[step].reportProgress("Scoring", 1);
        if (request.onPoint) {
            request.onPoint(point);
        }
    }
    return result;
}

} // namespace sunder
