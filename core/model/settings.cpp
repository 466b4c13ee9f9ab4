#include "core/model/settings.h"

#include "core/base/error.h"
#include "core/model/method.h"
#include "core/model/parameters.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

const Parameter& getMethodParameter(std::string_view key) {
    const Parameter& found = getParameter(key);
    if (found.getMember != nullptr) {
        throw Error("The setting " + std::string(key) + " is a member of Settings, not of methodParameters");
    }
    return found;
}

constexpr auto entryKey = &std::pair<std::string_view, double>::first;

} // namespace

MethodParameters::MethodParameters(std::initializer_list<std::pair<std::string_view, double>> values) {
    for (const auto& [key, value] : values) {
        set(key, value);
    }
}

double MethodParameters::get(std::string_view key) const {
    const auto entry = std::ranges::find(values_, key, entryKey);
    return entry != values_.end() ? entry->second : getMethodParameter(key).defaultValue;
}

void MethodParameters::set(std::string_view key, double value) {
    const Parameter& parameter = getMethodParameter(key);
    std::erase_if(values_, [&](const auto& entry) { return entry.first == key; });
    if (value != parameter.defaultValue) {
        values_.emplace(std::ranges::lower_bound(values_, key, {}, entryKey), parameter.key, value);
    }
}

Settings applyFixedValues(Settings settings) {
    for (const auto& [key, value] : getMethod(settings.method).fixedValues) {
        getParameter(key).set(settings, value);
    }
    return settings;
}

int resolveRateHz(const Settings& settings) {
    return applyFixedValues(settings).rateHz;
}

int resolveWindowSamples(const Settings& settings) {
    if (const int windowSamples = applyFixedValues(settings).windowSamples; windowSamples > longWindow) {
        return windowSamples;
    }
    const double minSeconds = settings.windowSamples == longWindow ? 0.064 : 0;
    const double targetSamples =
        std::max(minSeconds, getMethod(settings.method).windowSeconds) * resolveRateHz(settings);
    const auto computeDistance = [&](const Choice& choice) { return std::abs(choice.value - targetSamples); };
    return static_cast<int>(
        std::ranges::min_element(getParameter("window").choices | std::views::drop(2), {}, computeDistance)->value);
}

Settings makePreviewSettings(const Settings& settings) {
    Settings preview = settings;
    for (const Parameter& parameter : getParameters()) {
        if (parameter.computePreviewValue != nullptr) {
            const int value = parameter.computePreviewValue(static_cast<int>(parameter.get(settings)));
            parameter.set(preview, std::min<double>(value, parameter.maximum));
        }
    }
    return preview;
}

} // namespace sunder
