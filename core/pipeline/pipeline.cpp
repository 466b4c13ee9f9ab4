#include "core/pipeline/pipeline.h"

#include "core/io/memory.h"
#include "core/model/attenuation_limit.h"
#include "core/model/method.h"
#include "core/model/parameters.h"
#include "core/pipeline/cache_keys.h"
#include "core/pipeline/training_checks.h"

#include <format>

namespace sunder {
namespace {

ResolvedSettings resolveRequestSettings(const Request& request) {
    if (request.quality == Quality::Full) {
        return resolveSettings(request.settings);
    }
    validate(request.settings); // the preview's values are clamped, which would hide an invalid one
    return resolveSettings(makePreviewSettings(request.settings));
}

/// A saved model keeps its training settings and its seed.
ResolvedSettings resolveSavedModelSettings(const Model& model, const Settings& requested) {
    Settings settings = mergeSeparationSettings(model, requested);
    settings.precision = requested.precision;
    return resolveSettings(settings);
}

std::size_t getSeparationByteSize(const Separation& separation) {
    return getByteSize(separation.estimate.activations, separation.estimate.mask) +
           2 * getByteSize(separation.speech.samples, separation.speech.magnitudes);
}

std::size_t getSpectraByteSize(const MixtureSpectra& spectra) {
    return getByteSize(spectra.spectrum, spectra.magnitudes, spectra.speechSpectrum, spectra.speechEnergyFractions,
                       spectra.noiseEnergyFractions);
}

} // namespace

ModelPtr Pipeline::train(const TrainingSet& training, const Settings& settings, const TaskContext& taskContext,
                         const TrainingObserver& observer) {
    return std::make_shared<const Model>(models_.getModel(training, resolveSettings(settings), taskContext, observer));
}

bool Pipeline::hasCachedModel(const Request& request, const TaskContext& taskContext) {
    const TrainingConfig config = resolveRequestSettings(request).training;
    return request.inputs.model || !request.hasModelInputs() ||
           !config.usesTrainingAudio(!request.inputs.noise.empty()) ||
           models_.contains(loadTrainingSet(request.inputs, config.stft.rateHz, taskContext), config);
}

SnapshotPtr Pipeline::run(const Request& request, const TaskContext& taskContext, const TrainingObserver& observer) {
    Snapshot snapshot{.request = request};
    const Inputs& inputs = request.inputs;
    std::string modelKey;
    if (inputs.model && !request.system) {
        snapshot.model = loadModel(*inputs.model);
        modelKey = hashFile(*inputs.model, taskContext);
    }
    const ResolvedSettings resolved =
        snapshot.model ? resolveSavedModelSettings(*snapshot.model, request.settings) : resolveRequestSettings(request);
    const StftConfig& stft = resolved.training.stft;

    // The mixture comes first, so that its errors are reported before the training starts.
    if (const MixturePtr mixture = loadMixture(inputs, resolved.settings, taskContext)) {
        // Each sample becomes about two bins, in ten matrices.
        requireMemory(20 * getByteSize(mixture->samples), "Showing all of " + mixture->name, "Select a part of it");
        snapshot.spectra = cache_.get<MixtureSpectra>(
            makeCacheKey(mixture->name, mixture->id, stft.windowSamples),
            [&] { return analyzeMixture(mixture, stft.windowSamples, taskContext); }, getSpectraByteSize);
    }
    if (!inputs.model && request.hasModelInputs()) {
        if (resolved.training.usesTrainingAudio(!inputs.noise.empty())) {
            snapshot.training = loadTrainingSet(inputs, stft.rateHz, taskContext.makeSubrange(0, 0.05));
        }
        snapshot.model = std::make_shared<const Model>(
            models_.getModel(snapshot.training, resolved, taskContext.makeSubrange(0.05, 0.95), observer));
        modelKey = makeCacheKey(snapshot.training, resolved.training);
    }
    addSeparation(snapshot, resolved.separation, modelKey, taskContext.makeSubrange(0.95, 1));

    snapshot.warnings = findWarnings(snapshot, stft.rateHz, taskContext.withoutProgress());
    if (request.system && snapshot.spectra) {
        snapshot.warnings.append_range(addSystemSeparation(snapshot, taskContext));
    }
    return std::make_shared<const Snapshot>(std::move(snapshot));
}

std::vector<std::string> Pipeline::findWarnings(const Snapshot& snapshot, int rateHz, const TaskContext& taskContext) {
    const Inputs& inputs = snapshot.request.inputs;
    std::vector<std::string> warnings = findTrainingWarnings(snapshot.training, cache_, taskContext);
    const bool isScored = snapshot.model && snapshot.separation && snapshot.spectra->mixture->scorer;
    for (const auto& source : {inputs.mixture, inputs.testSpeech, inputs.mixture ? std::nullopt : inputs.testNoise}) {
        if (!source) {
            continue;
        }
        const ClipPtr clip = loadClip(*source, rateHz, taskContext);
        if (!clip->warning.empty()) {
            warnings.push_back(clip->warning);
        }
        if (const auto name = isScored
                                  ? findTrainingOverlap(clip, snapshot.training, *snapshot.model, cache_, taskContext)
                                  : std::nullopt) {
            warnings.push_back(
                std::format("{}: this test audio is also training audio (in {}), so the scores may be too high",
                            clip->origin.name, *name));
        }
    }
    return warnings;
}

void Pipeline::addSeparation(Snapshot& snapshot, const SeparationConfig& config, const std::string& modelKey,
                             const TaskContext& taskContext) {
    snapshot.scores = snapshot.mixtureScores = Scores::makeUndefined("needs a mixture");
    if (!snapshot.spectra) {
        return;
    }
    const MixtureSpectra& spectra = *snapshot.spectra;
    const auto getScores = [&](const std::string& key, const Signal& estimate, ScoreSet scoreSet) {
        return *cache_.get<Scores>(makeCacheKey(key, scoreSet), [&] {
            return spectra.mixture->score(estimate, scoreSet, taskContext.withoutProgress());
        });
    };
    snapshot.mixtureScores = getScores(spectra.mixture->id, spectra.mixture->samples, ScoreSet::All);
    if (!snapshot.model) {
        snapshot.scores = Scores::makeUndefined("needs a model");
        return;
    }
    if (config.method->isOracle() && !spectra.mixture->speech) {
        snapshot.scores = Scores::makeUndefined("an oracle needs the clean reference");
        return;
    }

    const auto getSeparation = [&](const std::string& key, const auto& computeEstimate) {
        return cache_.get<Separation>(
            key, [&] { return applyMask(spectra, computeEstimate(), taskContext); }, getSeparationByteSize);
    };
    // Each of the three steps is cached by itself, so that a change of the constraints or of the attenuation limit does
    // not infer activations again.
    const SeparationConfig unlimitedConfig = config.withoutAttenuationLimit();
    const auto makeEstimator = [&] { return makeMaskEstimator(*snapshot.model, unlimitedConfig); };
    std::string key = makeCacheKey(modelKey, spectra.mixture->id, unlimitedConfig);
    snapshot.separation = getSeparation(
        key, [&] { return estimateMixtureMask(*makeEstimator(), spectra, Activations::Keep, taskContext); });
    if (const SeparationConstraints& constraints = snapshot.request.constraints;
        constraints != SeparationConstraints() && config.method->hasDictionaries()) {
        appendToCacheKey(key, constraints);
        snapshot.separation = getSeparation(key, [&] {
            const Matrix& activations = snapshot.separation->estimate.activations;
            return MaskEstimate{activations, computeConstrainedMask(*makeEstimator(), spectra.magnitudes, activations,
                                                                    constraints, taskContext)};
        });
    }
    snapshot.unlimitedSeparation = snapshot.separation;
    if (const double limitDb = config.getMaxAttenuationDb(); limitDb < unlimitedAttenuationDb) {
        key += makeCacheKey("max attenuation", limitDb);
        snapshot.separation = getSeparation(key, [&] {
            const MaskEstimate& unlimited = snapshot.unlimitedSeparation->estimate;
            return MaskEstimate{unlimited.activations, limitAttenuation(unlimited.mask, limitDb)};
        });
    }
    const bool isPreview = snapshot.request.quality == Quality::Preview;
    snapshot.scores =
        getScores(key, snapshot.separation->speech.samples, isPreview ? ScoreSet::EnergyRatios : ScoreSet::All);
}

} // namespace sunder
