#include "core/model/mask_estimator.h"

#include "core/model/attenuation_limit.h"
#include "core/model/method.h"
#include "core/model/parameters.h"
#include "core/model/protection.h"

namespace sunder {

SeparationConfig resolveSeparationConfig(const Model& model, const Settings& requested) {
    Settings settings = mergeSeparationSettings(model, requested);
    settings.precision = requested.precision;
    settings.seed = requested.seed;
    validate(settings);
    return makeSeparationConfig(settings);
}

std::unique_ptr<MaskEstimator> makeMaskEstimator(const Model& model, const SeparationConfig& config) {
    std::unique_ptr<MaskEstimator> estimator = config.method->makeEstimator(model, config);
    if (config.method->usesParameter("protection")) {
        estimator = addProtection(std::move(estimator), model, config.method->hasOwnLimiter);
    }
    return addAttenuationLimit(std::move(estimator), config.getMaxAttenuationDb());
}

std::unique_ptr<MaskEstimator> makeMaskEstimator(const Model& model, const Settings& settings) {
    return makeMaskEstimator(model, resolveSeparationConfig(model, settings));
}

} // namespace sunder
