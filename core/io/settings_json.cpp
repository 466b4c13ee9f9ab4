#include "core/io/settings_json.h"

#include "core/base/error.h"
#include "core/model/presets.h"

#include <nlohmann/json.hpp>

namespace sunder {

nlohmann::json toJson(const Settings& settings) {
    nlohmann::json object;
    for (const Parameter& parameter : getParameters()) {
        const double value = parameter.get(settings);
        nlohmann::json& entry = object[std::string(parameter.key)];
        if (const std::string text = parameter.format(value); text != formatDecimal(value)) {
            entry = text;
        } else if (parameter.step == 1) {
            entry = static_cast<std::int64_t>(value);
        } else {
            entry = value;
        }
    }
    return object;
}

Settings parseSettings(const nlohmann::json& object) {
    if (!object.is_object()) {
        throw Error("The settings are not a JSON object");
    }
    const nlohmann::json preset = object.value("preset", nlohmann::json("paper"));
    Settings settings = findPreset(preset.is_string() ? preset.get<std::string>() : preset.type_name()).settings;
    for (const auto& [key, value] : object.items()) {
        if (key == "preset") {
            continue;
        }
        const Parameter& parameter = getParameter(key);
        if (value.is_string()) {
            parameter.set(settings, parameter.parse(value.get<std::string>()));
        } else {
            parameter.set(settings,
                          parameter.parse(value.is_number() ? formatDecimal(value.get<double>()) : value.type_name()));
        }
    }
    return settings;
}

} // namespace sunder
