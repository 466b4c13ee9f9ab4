#include "core/model/config.h"

#include "core/model/attenuation_limit.h"
#include "core/model/method.h"
#include "core/model/parameters.h"

namespace sunder {
namespace {

ParameterValues collectParameterValues(const Settings& settings, Stage stage) {
    const MethodDescriptor& method = getMethod(settings.method);
    ParameterValues values;
    for (const Parameter& parameter : getParameters()) {
        if (parameter.stage == stage && method.usesParameter(parameter.key)) {
            values[parameter.key] = parameter.get(settings);
        }
    }
    return values;
}

} // namespace

double TrainingConfig::getSourceWeight(Source source) const {
    const auto* trainer = std::get_if<IndependentTrainer>(&method->getInitialTrainer());
    const std::string_view key = trainer != nullptr ? trainer->weightKeys[source == Source::Speech ? 0 : 1] : "";
    return key.empty() ? 0 : parameters.at(key);
}

int TrainingConfig::getAdaptationStepCount() const {
    const auto* trainer = std::get_if<AdaptingTrainer>(&method->trainer);
    return trainer != nullptr ? static_cast<int>(parameters.at(trainer->stepCountKey)) : 0;
}

bool TrainingConfig::usesTrainingAudio(bool hasNoise) const {
    return method->needsTrainingAudio() || (hasNoise && getAdaptationStepCount() > 0);
}

TrainingConfig TrainingConfig::withMethod(const MethodDescriptor& initialMethod) const {
    TrainingConfig config = *this;
    config.method = &initialMethod;
    std::erase_if(config.parameters, [&](const auto& entry) { return !initialMethod.usesParameter(entry.first); });
    return config;
}

double SeparationConfig::getMaxAttenuationDb() const {
    const auto found = parameters.find(maxAttenuationKey);
    return found != parameters.end() ? found->second : unlimitedAttenuationDb;
}

SeparationConfig SeparationConfig::withoutAttenuationLimit() const {
    SeparationConfig config = *this;
    config.parameters[maxAttenuationKey] = unlimitedAttenuationDb;
    return config;
}

ResolvedSettings resolveSettings(Settings settings) {
    validate(settings);
    settings = applyFixedValues(settings);
    settings.windowSamples = resolveWindowSamples(settings);
    return {settings, makeTrainingConfig(settings), makeSeparationConfig(settings)};
}

StftConfig makeStftConfig(const Settings& settings) {
    return {resolveWindowSamples(settings), resolveRateHz(settings)};
}

TrainingConfig makeTrainingConfig(const Settings& settings) {
    TrainingConfig config{.method = &getMethod(settings.method),
                          .stft = makeStftConfig(settings),
                          .options = {.rank = settings.rank,
                                      .iterations = settings.iterations,
                                      .sparsity = settings.sparsity,
                                      .seed = settings.seed,
                                      .solver = settings.solver,
                                      .precision = settings.precision},
                          .frameStride = settings.frameStride,
                          .protection = settings.protection,
                          .parameters = collectParameterValues(settings, Stage::Training)};
    config.parameters.erase("method");
    config.parameters["window"] = config.stft.windowSamples;
    return config;
}

SeparationConfig makeSeparationConfig(const Settings& settings) {
    return {.method = &getMethod(settings.method),
            .inference = {.iterations = settings.separationIterations,
                          .sparsity = settings.sparsity,
                          .seed = settings.seed,
                          .precision = settings.precision},
            .maskExponent = settings.gainExponent,
            .parameters = collectParameterValues(settings, Stage::Separation)};
}

} // namespace sunder
