#include "core/pipeline/test_set_scores.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/pipeline/cache_keys.h"

#include <tuple>

namespace sunder {
namespace {

/// Holds what the items of one request share. scoreItem() is thread-safe.
class TestItemScorer {
public:
    TestItemScorer(Pipeline& pipeline, const Request& request, RequestLimiter limitRequest,
                   const TaskContext& taskContext)
        : pipeline_(pipeline), limitRequest_(std::move(limitRequest)),
          itemTemplate_{.inputs = {.testNoise = request.inputs.testNoise},
                        .settings = request.settings,
                        .system = request.system} {
        if (request.hasModelInputs()) {
            loadEstimator(request, taskContext);
        } else {
            stft_ = resolveSettings(request.settings).training.stft;
        }
        if (const std::optional<ExternalSystem>& system = request.system) {
            separatorKey_ = makeCacheKey(system->command, system->path.string(), computeSystemFingerprint(*system));
        }
        if (request.inputs.testNoise && !request.inputs.mixture) {
            noise_ = pipeline.loadClip(*request.inputs.testNoise, stft_.rateHz, taskContext.withoutProgress());
        }
    }

    [[nodiscard]] TestItemScores scoreItem(const TestItem& item, const TaskContext& taskContext) const {
        const Scores unscored = Scores::makeUndefined(item.mixture ? "needs a clean reference" : "needs a mixture");
        TestItemScores result{.scores = unscored, .mixtureScores = unscored};
        if (!item.testSpeech || (!item.mixture && !noise_)) {
            return result;
        }
        try {
            Request request = itemTemplate_;
            request.inputs.showTestItem(item);
            addScores(limitRequest_ ? limitRequest_(request, pipeline_, taskContext) : request, result, taskContext);
        } catch (const UnconfirmedCommandError&) {
            throw;
        } catch (const Error& error) {
            result.error = error.what();
            result.scores = Scores::makeUndefined(result.error);
            if (result.mixtureScores.sdr == unscored.sdr) {
                result.mixtureScores = result.scores;
            }
        }
        return result;
    }

private:
    struct EstimateScores {
        Scores scores;
        std::optional<double> lagSeconds;
    };

    void loadEstimator(const Request& request, const TaskContext& taskContext) {
        const Inputs& inputs = request.inputs;
        const SnapshotPtr trained =
            pipeline_.run({{inputs.speech, inputs.noise, inputs.model}, request.settings}, taskContext);
        const Model& model = *trained->model;
        Settings requested = request.settings;
        requested.seed = model.settings.seed; // a saved model keeps its seed
        const SeparationConfig config = resolveSeparationConfig(model, requested);
        estimator_ = makeMaskEstimator(model, config);
        stft_ = makeStftConfig(model.settings);
        if (config.method->hasDictionaries()) {
            constraints_ = request.constraints;
        }
        const std::string modelKey = inputs.model ? pipeline_.hashFile(*inputs.model, taskContext.withoutProgress())
                                                  : makeCacheKey(trained->training, makeTrainingConfig(model.settings));
        separatorKey_ = makeCacheKey(modelKey, stft_.windowSamples, config, constraints_);
    }

    /// Identifies the mixture without decoding it.
    [[nodiscard]] std::string makeMixtureKey(const Inputs& inputs, const TaskContext& taskContext) const {
        const auto makeFileKey = [&](const AudioFileRef& file) {
            return makeCacheKey(formatAudioFileRef(file), pipeline_.hashFile(file.path, taskContext));
        };
        const std::string noiseKey =
            inputs.mixture ? makeFileKey(*inputs.mixture)
                           : makeCacheKey(noise_->id, itemTemplate_.settings.snrDb, inputs.testNoiseOffsetSeconds);
        return makeCacheKey("test item", stft_.rateHz, makeFileKey(*inputs.testSpeech), noiseKey);
    }

    [[nodiscard]] MixturePtr decodeMixture(const Inputs& inputs, const TaskContext& taskContext) const {
        // The audio of a large test set would evict the trained dictionaries from the shared cache.
        Pipeline uncached(0);
        const ClipPtr speech = uncached.loadClip(*inputs.testSpeech, stft_.rateHz, taskContext);
        return inputs.mixture
                   ? makeRecordedMixture(*uncached.loadClip(*inputs.mixture, stft_.rateHz, taskContext), speech.get())
                   : mixAtSnr(*speech, *noise_, itemTemplate_.settings.snrDb, inputs.testNoiseOffsetSeconds);
    }

    /// Sets `result.mixtureScores` first, so that they remain if the separation throws.
    void addScores(const Request& request, TestItemScores& result, const TaskContext& taskContext) const {
        MixturePtr mixture;
        const auto getMixture = [&] {
            if (!mixture) {
                mixture = decodeMixture(request.inputs, taskContext);
            }
            return mixture;
        };
        const std::string mixtureKey = makeMixtureKey(request.inputs, taskContext);
        result.mixtureScores = *pipeline_.cache().get<Scores>(mixtureKey, [&] {
            const MixturePtr unprocessed = getMixture();
            return unprocessed->score(unprocessed->samples, ScoreSet::All, taskContext);
        });
        if (!estimator_ && !request.system) {
            result.scores = Scores::makeUndefined("needs a model");
            return;
        }
        const auto estimate = pipeline_.cache().get<EstimateScores>(makeCacheKey(separatorKey_, mixtureKey), [&] {
            return request.system ? scoreSystem(request, *getMixture(), taskContext)
                                  : scoreMethod(getMixture(), taskContext);
        });
        result.scores = estimate->scores;
        result.lagSeconds = estimate->lagSeconds;
    }

    [[nodiscard]] EstimateScores scoreSystem(const Request& request, const Mixture& mixture,
                                             const TaskContext& taskContext) const {
        const auto output = pipeline_.computeSystemOutput(request, mixture, taskContext);
        return {mixture.score(output->samples, ScoreSet::All, taskContext),
                static_cast<double>(output->lagSamples) / mixture.rateHz};
    }

    [[nodiscard]] EstimateScores scoreMethod(const MixturePtr& mixture, const TaskContext& taskContext) const {
        const MixtureSpectraPtr spectra = analyzeMixture(mixture, stft_.windowSamples, taskContext);
        if (constraints_ == SeparationConstraints()) {
            return {.scores = evaluateEstimator(*estimator_, *spectra, ScoreSet::All, taskContext).scores};
        }
        Matrix mask = estimateConstrainedMask(*estimator_, spectra->magnitudes, 0, constraints_, taskContext);
        const Separation separation = applyMask(*spectra, {.mask = std::move(mask)}, taskContext);
        return {.scores = mixture->score(separation.speech.samples, ScoreSet::All, taskContext)};
    }

    Pipeline& pipeline_;
    RequestLimiter limitRequest_;
    Request itemTemplate_; ///< without the lists of files, which are expensive to copy for each item
    StftConfig stft_;
    ClipPtr noise_;
    std::unique_ptr<MaskEstimator> estimator_;
    SeparationConstraints constraints_;
    std::string separatorKey_;
};

} // namespace

const AudioFileRef& getPrimaryFile(const TestItem& item) {
    return item.mixture ? *item.mixture : item.testSpeech.value();
}

bool coversTestSet(const Request& request) {
    std::error_code ignoredError;
    return !request.inputs.testItems.empty() &&
           (!request.system || !std::filesystem::is_regular_file(request.system->path, ignoredError));
}

bool haveSameTestSetScores(const Request& a, const Request& b) {
    const auto tieMembers = [](const Request& request) {
        const Inputs& inputs = request.inputs;
        return std::tie(request.settings, request.constraints, request.system, inputs.model, inputs.testNoise,
                        inputs.speech, inputs.noise, inputs.testItems);
    };
    return !a.inputs.testItems.empty() && tieMembers(a) == tieMembers(b);
}

std::vector<TestItemScores> computeTestSetScores(Pipeline& pipeline, const Request& request,
                                                 const RequestLimiter& limitRequest, const TaskContext& taskContext) {
    const std::vector<TestItem>& items = request.inputs.testItems;
    const TestItemScorer scorer(pipeline, request, limitRequest, taskContext.withoutProgress());
    const std::vector<TaskContext> itemContexts = taskContext.makeSubtasks(items.size());
    std::vector<TestItemScores> results(items.size());
    parallelFor(std::ssize(items), [&](Index index) {
        taskContext.throwIfCancelled();
        results[index] = scorer.scoreItem(items[index], taskContext.withoutProgress());
        itemContexts[index].reportProgress("Scoring the test set", 1);
    });
    return results;
}

} // namespace sunder
