#pragma once

#include "core/dsp/stft_config.h"
#include "core/model/settings.h"

#include <map>
#include <string_view>

namespace sunder {

struct MethodDescriptor;

/// The values of the parameters that a method uses in one stage, by key. They identify that stage's result.
using ParameterValues = std::map<std::string_view, double>;

/// Everything that training reads.
struct TrainingConfig {
    const MethodDescriptor* method = nullptr;
    StftConfig stft;
    TrainingOptions options;
    int frameStride = 1;
    Protection protection = Protection::Off;
    ParameterValues parameters;

    /// The weight with which an IndependentTrainer trains `source`'s first dictionary. It is 0 for other trainers.
    [[nodiscard]] double getSourceWeight(Source source) const;

    /// The step count of an AdaptingTrainer. It is 0 for other trainers.
    [[nodiscard]] int getAdaptationStepCount() const;

    /// Whether the model depends on training audio, given whether that audio includes noise.
    [[nodiscard]] bool usesTrainingAudio(bool hasNoise) const;

    /// The configuration for `initialMethod`, whose parameters are a subset of this method's.
    [[nodiscard]] TrainingConfig withMethod(const MethodDescriptor& initialMethod) const;
};

/// Everything that mask estimation reads, apart from the model and the audio.
struct SeparationConfig {
    const MethodDescriptor* method = nullptr;
    InferenceOptions inference;
    double maskExponent = 2;
    ParameterValues parameters;

    [[nodiscard]] double getMaxAttenuationDb() const;
    [[nodiscard]] SeparationConfig withoutAttenuationLimit() const;
};

/// Settings that were validated and converted once, at the entry of the pipeline.
struct ResolvedSettings {
    Settings settings; ///< with the window in samples and the fixed values, as a model records them
    TrainingConfig training;
    SeparationConfig separation;
};

/// Throws an Error that names the first invalid setting.
ResolvedSettings resolveSettings(Settings settings);

// The parts of resolveSettings(), for valid settings.
StftConfig makeStftConfig(const Settings& settings);
TrainingConfig makeTrainingConfig(const Settings& settings);
SeparationConfig makeSeparationConfig(const Settings& settings);

} // namespace sunder
