#include "core/model/model.h"

#include "core/base/error.h"
#include "core/model/arrays.h"
#include "core/model/method.h"
#include "core/model/parameters.h"
#include "core/model/protection.h"

#include <format>

namespace sunder {

void validate(const Model& model) {
    validate(model.settings);
    const MethodDescriptor& method = getMethod(model.settings.method);
    for (const auto& [key, value] : method.fixedValues) {
        if (const Parameter& parameter = getParameter(key); parameter.get(model.settings) != value) {
            throw Error(std::format("the setting {} is {}, but the method {} requires {}", key,
                                    parameter.format(parameter.get(model.settings)), method.key,
                                    parameter.format(value)));
        }
    }
    if (method.hasDictionaries()) {
        const Index binCount = makeStftConfig(model.settings).getBinCount();
        const BasisLayout layout = method.makeBasisLayout(model.settings);
        validateArray("speech_dictionary", model.speech.bases, {binCount, layout.speechRank});
        validateArray("noise_dictionary", model.noise.bases, {binCount, layout.noiseRank});
    } else if (model.getBasisLayout().getBasisCount() > 0) {
        throw Error("the method " + std::string(method.key) + " has no dictionaries");
    }
    if (method.validateArrays != nullptr) {
        method.validateArrays(model);
    }
    validateProtectionArrays(model);
}

Settings mergeSeparationSettings(const Model& model, const Settings& requested) {
    Settings settings = model.settings;
    for (const Parameter& parameter : getParameters()) {
        if (parameter.stage != Stage::Training) {
            parameter.set(settings, parameter.get(requested));
        }
    }
    return settings;
}

} // namespace sunder
