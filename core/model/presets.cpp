#include "core/model/presets.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/method.h"

#include <algorithm>
#include <array>

namespace sunder {

const Settings& getPaperSettings() {
    static const Settings settings{.lambdaS = 0.5,
                                   .lambdaN = 0.1,
                                   .sparsity = 0,
                                   .windowSamples = autoWindow,
                                   .frameStride = 1,
                                   .protection = Protection::Off,
                                   .methodParameters = {{"mu", 1}}};
    return settings;
}

Settings Preset::applyTo(Settings base) const {
    for (const Parameter& parameter : getParameters()) {
        if (parameter.get(getPaperSettings()) != parameter.defaultValue) {
            parameter.set(base, parameter.get(settings));
        }
    }
    return selectMethod(base, base.method);
}

Settings selectMethod(Settings settings, Method method) {
    settings.method = method;
    for (const auto& [key, value] : getMethod(method).nonzeroDefaults) {
        if (const Parameter& parameter = getParameter(key); parameter.get(settings) == 0) {
            parameter.set(settings, value);
        }
    }
    return settings;
}

std::span<const Preset> getPresets() {
    static const std::array presets{Preset{"recommended", "Recommended", {}},
                                    Preset{"paper", "Paper", getPaperSettings()}};
    return presets;
}

const Preset& findPreset(std::string_view key) {
    const auto found = std::ranges::find(getPresets(), toLowerCase(key), &Preset::key);
    if (found == getPresets().end()) {
        throw Error("There is no preset called '" + std::string(key.substr(0, 40)) +
                    "': there are recommended and paper");
    }
    return *found;
}

Settings applyPaperPreset(const Settings& base) {
    return findPreset("paper").applyTo(base);
}

const Preset& findBasePreset(const Settings& settings) {
    return *std::ranges::find(getPresets(), settings.protection,
                              [](const Preset& preset) { return preset.settings.protection; });
}

std::vector<const Parameter*> listDistinguishingParameters(const Settings& settings) {
    const MethodDescriptor& method = getMethod(settings.method);
    Settings base = findBasePreset(settings).settings;
    base.method = settings.method;
    if (settings.windowSamples ==
        resolveWindowSamples(
            {.method = settings.method, .windowSamples = base.windowSamples, .rateHz = settings.rateHz})) {
        base.windowSamples = settings.windowSamples; // a trained model records the window in samples
    }
    std::vector<const Parameter*> distinguishing;
    for (const Parameter& parameter : getParameters()) {
        if (method.usesParameter(parameter.key) &&
            (parameter.get(settings) != parameter.get(base) ||
             std::ranges::contains(method.tuningAxes, parameter.key, &TuningAxis::key))) {
            distinguishing.push_back(&parameter);
        }
    }
    return distinguishing;
}

std::string formatDistinguishingFlags(const Settings& settings, Stage lastStage) {
    const Preset& preset = findBasePreset(settings);
    std::string flags = &preset == &getPresets().front() ? "" : " --preset " + std::string(preset.key);
    for (const Parameter* parameter : listDistinguishingParameters(settings)) {
        if (parameter->stage <= lastStage) {
            flags += ' ' + parameter->flag() + ' ' + parameter->format(parameter->get(settings));
        }
    }
    return flags;
}

} // namespace sunder
