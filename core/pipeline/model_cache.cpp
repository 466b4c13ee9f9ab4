#include "core/pipeline/model_cache.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dataset/covered_band.h"
#include "core/dataset/mixture.h"
#include "core/dataset/train_validation_split.h"
#include "core/dataset/training_frames.h"
#include "core/io/built_in_model.h"
#include "core/io/memory.h"
#include "core/model/method.h"
#include "core/nmf/training.h"
#include "core/pipeline/adaptation_audio.h"
#include "core/pipeline/cache_keys.h"
#include "core/pipeline/calibration.h"
#include "core/pipeline/training_checks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

namespace sunder {
namespace {

constexpr std::array trainedSources{Source::Speech, Source::Noise};

std::size_t getDictionaryByteSize(const TrainedDictionary& dictionary) {
    return getByteSize(dictionary.bases, dictionary.history);
}

std::size_t getModelByteSize(const Model& model) {
    std::size_t bytes = getDictionaryByteSize(model.speech) + getDictionaryByteSize(model.noise);
    for (const auto& [name, array] : model.methodArrays) {
        bytes += getByteSize(array);
    }
    return bytes;
}

/// It omits the other source's weight, and names the training function in place of the method. Standard therefore
/// shares its dictionaries with CRE at weight 0.
std::string makeDictionaryKey(const IndependentTrainer& trainer, const TrainingSet& training,
                              const TrainingConfig& config, Source source) {
    ParameterValues sharedParameters = config.parameters;
    for (const std::string_view key : trainer.weightKeys) {
        sharedParameters.erase(key);
    }
    return makeCacheKey(std::to_string(std::bit_cast<std::uintptr_t>(trainer.train)), training,
                        makeParametersKey(sharedParameters), source, config.getSourceWeight(source));
}

std::string makeWholeModelKey(const TrainingSet& training, const TrainingConfig& config) {
    return makeCacheKey(training, config, config.method->isPretrained() ? getBuiltInModelSha256() : std::string());
}

void validateTrainingAudio(const TrainingSet& training, const TrainingConfig& config) {
    for (const Source source : trainedSources) {
        const bool isRequired = source == Source::Speech ? config.method->inputs.speech : config.method->inputs.noise;
        if (!isRequired && training.getClips(source).empty()) {
            continue;
        }
        if (training.getClips(source).empty()) {
            throw Error(source == Source::Speech ? "There is no speech to train on" : "There is no noise to train on");
        }
        for (const ClipPtr& clip : training.getClips(source)) {
            if (clip->rateHz != config.stft.rateHz) {
                throw Error(clip->origin.name, "was loaded at another rate than the model's");
            }
        }
        requireTrainingDuration(training.getClips(source), source);
    }
}

std::vector<TrainingFile> listOrigins(const Clips& clips) {
    std::vector<TrainingFile> files;
    files.reserve(clips.size());
    for (const ClipPtr& clip : clips) {
        files.push_back(clip->origin);
    }
    return files;
}

} // namespace

/// The steps of one training. It lives for one call.
class ModelCache::Training {
public:
    Training(ModelCache& owner, const TrainingSet& audio, const TrainingConfig& config,
             const TrainingObserver& observer, const TaskContext& taskContext)
        : owner_(owner), cache_(owner.cache_), audio_(audio), config_(config), observer_(observer),
          taskContext_(taskContext) {}

    /// A model with the trainer's arrays, and without settings or protection.
    [[nodiscard]] Model getArrays() const {
        return std::visit([&](const auto& trainer) { return runTrainer(trainer); }, config_.method->trainer);
    }

    /// `model` has its settings and dictionaries.
    void addProtectionArrays(Model& model) const {
        if (const auto band = getCoveredBand()) {
            setCoveredBand(model, *band);
        }
        if (config_.protection == Protection::On && config_.method->usesBasisPenalties) {
            const auto calibrate = [&] {
                return calibrateBasisPenalties(model, audio_.speech, config_, getVoiceAugmentation(),
                                               taskContext_.withoutProgress());
            };
            setBasisPenalties(
                model, *cache_.get<Eigen::RowVectorXf>(makeCacheKey(audio_, config_), calibrate,
                                                       [](const auto& penalties) { return getByteSize(penalties); }));
        }
    }

private:
    /// Owns both sources' frames, which the cache may evict during the training.
    struct OwnedFrames {
        std::shared_ptr<const TiledSpectrogram> speech;
        std::shared_ptr<const TiledSpectrogram> noise;

        SourceFrames operator*() const { return {*speech, *noise}; }
    };

    [[nodiscard]] static Model runTrainer(const NoTrainer& /*trainer*/) { return {}; }

    [[nodiscard]] Model runTrainer(const IndependentTrainer& trainer) const {
        std::array<std::shared_ptr<const TrainedDictionary>, 2> dictionaries;
        std::vector<std::size_t> missing;
        for (std::size_t i = 0; i < trainedSources.size(); ++i) {
            dictionaries[i] =
                cache_.find<TrainedDictionary>(makeDictionaryKey(trainer, audio_, config_, trainedSources[i]));
            if (!dictionaries[i]) {
                missing.push_back(i);
            }
        }
        if (!missing.empty()) {
            const OwnedFrames frames = getFrames();
            const std::vector<TaskContext> taskContexts = taskContext_.makeSubtasks(missing.size());
            parallelFor(std::ssize(missing), [&](Index i) {
                const Source source = trainedSources[missing[i]];
                const auto trainDictionary = [&] {
                    TrainedDictionary dictionary = trainer.train(*frames, source, config_.getSourceWeight(source),
                                                                 {config_.options, observer_, taskContexts[i]});
                    ++owner_.trainedDictionaryCount_;
                    return dictionary;
                };
                dictionaries[missing[i]] =
                    cache_.getOnce<TrainedDictionary>(makeDictionaryKey(trainer, audio_, config_, source),
                                                      trainDictionary, getDictionaryByteSize, taskContext_);
            });
        }
        return {.speech = *dictionaries[0], .noise = *dictionaries[1]};
    }

    [[nodiscard]] Model runTrainer(const JointTrainer& trainer) const {
        return getWholeModel([&] -> Model {
            const OwnedFrames frames = getFrames();
            auto [speech, noise] = trainer.train(*frames, config_, {config_.options, observer_, taskContext_});
            owner_.trainedDictionaryCount_ += 2;
            return {.speech = std::move(speech), .noise = std::move(noise)};
        });
    }

    [[nodiscard]] Model runTrainer(const RefiningTrainer& trainer) const {
        return getWholeModel([&] {
            requireMemory(trainer.estimateBytes(config_), "Refining", "Use a shorter window or a lower rank");
            const TrainValidationSplit speech =
                splitTrainValidationBySegments(audio_.speech, trainer.validationFraction);
            const TrainValidationSplit noise = splitTrainValidationBySegments(audio_.noise, trainer.validationFraction);
            // The refinement must see what separation will see, which is the covered band alone.
            const auto joinAndFilter = [&, band = getCoveredBand()](const Clips& clips) {
                return band ? filterToBand(*joinClips(clips), *band, config_.stft, taskContext_) : joinClips(clips);
            };
            const TrainingSet training{{joinAndFilter(speech.training)}, {joinAndFilter(noise.training)}};
            constexpr double initialProgress = 0.15;
            Model model = Training(owner_, training, config_.withMethod(getMethod(trainer.initialMethod)), observer_,
                                   taskContext_.makeSubrange(0, initialProgress))
                              .getArrays();
            // If the audio is too short to split, the validation uses other mixtures of the training audio.
            const auto makeValidationClip = [&](const TrainValidationSplit& parts) {
                return joinAndFilter(parts.validation.empty() ? parts.training : parts.validation);
            };
            trainer.refine(model,
                           {training.speech[0]->samples, training.noise[0]->samples,
                            makeValidationClip(speech)->samples, makeValidationClip(noise)->samples},
                           config_, observer_, taskContext_.makeSubrange(initialProgress, 1));
            return model;
        });
    }

    [[nodiscard]] Model runTrainer(const AdaptingTrainer& trainer) const {
        if (!config_.usesTrainingAudio(!audio_.noise.empty())) {
            return *loadBuiltInModel();
        }
        return getWholeModel([&] {
            requireMemory(trainer.estimateBytes(), "Adapting the model",
                          "Set " + std::string(trainer.stepCountKey) + " to 0");
            const JoinedSplit speech =
                audio_.speech.empty()
                    ? loadBuiltInSpeechSplit(config_.stft.rateHz, cache_, taskContext_.withoutProgress())
                    : splitAdaptationAudio(audio_.speech, trainer.validationFraction);
            const JoinedSplit noise = splitAdaptationAudio(audio_.noise, trainer.validationFraction);
            Model model = *loadBuiltInModel();
            model.refinement.clear();
            trainer.adapt(model,
                          {speech.training->samples, noise.training->samples, speech.validation->samples,
                           noise.validation->samples},
                          config_.getAdaptationStepCount(), config_, observer_, taskContext_);
            return model;
        });
    }

    [[nodiscard]] Model getWholeModel(const std::function<Model()>& trainModel) const {
        return *cache_.getOnce<Model>(makeWholeModelKey(audio_, config_), trainModel, getModelByteSize, taskContext_);
    }

    [[nodiscard]] OwnedFrames getFrames() const {
        requireMemory(estimateTrainingBytes(audio_, config_), "This training",
                      "Use less audio, a lower rank or a larger frame stride");
        return {getSourceFrames(audio_.speech, getVoiceAugmentation()), getSourceFrames(audio_.noise, {})};
    }

    [[nodiscard]] std::shared_ptr<const TiledSpectrogram> getSourceFrames(const Clips& clips,
                                                                          const VoiceAugmentation& augmentation) const {
        auto frames = cache_.get<TiledSpectrogram>(
            makeCacheKey(clips, config_.stft.windowSamples, config_.frameStride, config_.options.solver,
                         config_.options.seed, augmentation.isActive()),
            [&] { return makeTrainingFrames(clips, config_, taskContext_, augmentation); },
            [](const TiledSpectrogram& result) { return result.binCount() * result.frameCount() * sizeof(float); });
        if (frames->isSilent()) {
            throw Error(clips.front()->origin.name, "is silent in every frame that is trained on");
        }
        return frames;
    }

    /// Inactive without protection.
    [[nodiscard]] VoiceAugmentation getVoiceAugmentation() const {
        if (config_.protection == Protection::Off) {
            return {};
        }
        return *cache_.get<VoiceAugmentation>(makeCacheKey(audio_.speech),
                                              [&] { return chooseVoiceAugmentation(audio_.speech, taskContext_); });
    }

    /// Empty without protection, and for a method that is not trained on both sources.
    [[nodiscard]] std::optional<FrequencyBand> getCoveredBand() const {
        if (config_.protection == Protection::Off || !config_.method->inputs.speech || !config_.method->inputs.noise) {
            return std::nullopt;
        }
        return *cache_.get<std::optional<FrequencyBand>>(makeCacheKey(audio_),
                                                         [&] { return measureCoveredBand(audio_, taskContext_); });
    }

    ModelCache& owner_;
    Cache& cache_;
    const TrainingSet& audio_;
    const TrainingConfig& config_;
    const TrainingObserver& observer_;
    const TaskContext& taskContext_;
};

Model ModelCache::getModel(const TrainingSet& training, const ResolvedSettings& settings,
                           const TaskContext& taskContext, const TrainingObserver& observer) {
    const bool usesAudio = settings.training.usesTrainingAudio(!training.noise.empty());
    if (usesAudio) {
        validateTrainingAudio(training, settings.training);
    }
    const Training steps(*this, training, settings.training, observer, taskContext);
    Model model = steps.getArrays();
    model.settings = settings.settings;
    steps.addProtectionArrays(model);
    if (usesAudio) {
        model.trainedInBfloat16 =
            settings.training.method->usesParameter("precision") && usesBfloat16(settings.training.options.precision);
        model.speechFiles = listOrigins(training.speech);
        model.noiseFiles = listOrigins(training.noise);
    }
    return model;
}

bool ModelCache::contains(const TrainingSet& training, const TrainingConfig& config) const {
    if (const auto* trainer = std::get_if<IndependentTrainer>(&config.method->trainer)) {
        return std::ranges::all_of(trainedSources, [&](Source source) {
            return cache_.find<TrainedDictionary>(makeDictionaryKey(*trainer, training, config, source)) != nullptr;
        });
    }
    return !config.usesTrainingAudio(!training.noise.empty()) ||
           cache_.find<Model>(makeWholeModelKey(training, config)) != nullptr;
}

} // namespace sunder
