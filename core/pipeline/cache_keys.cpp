#include "core/pipeline/cache_keys.h"

#include "core/model/method.h"

namespace sunder {

std::string makeParametersKey(const ParameterValues& parameters) {
    std::string key;
    for (const auto& [name, value] : parameters) {
        key += makeCacheKey(name, value);
    }
    return key;
}

void appendToCacheKey(std::string& key, const Clips& clips) {
    appendToCacheKey(key, hashClipIds(clips));
}

void appendToCacheKey(std::string& key, const TrainingSet& training) {
    key += makeCacheKey(training.speech, training.noise);
}

void appendToCacheKey(std::string& key, const TrainingConfig& config) {
    key += makeCacheKey(config.method->key) + makeParametersKey(config.parameters);
}

void appendToCacheKey(std::string& key, const SeparationConfig& config) {
    const InferenceOptions& inference = config.inference;
    key += makeCacheKey(config.method->key, inference.sparsity, inference.seed, inference.precision) +
           makeParametersKey(config.parameters);
}

void appendToCacheKey(std::string& key, const SeparationConstraints& constraints) {
    for (const int basis : constraints.mutedBases) {
        appendToCacheKey(key, basis);
    }
}

} // namespace sunder
