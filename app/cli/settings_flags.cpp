#include "app/cli/settings_flags.h"

#include "core/base/error.h"
#include "core/model/presets.h"

#include <CLI/CLI.hpp>

namespace sunder::cli {
namespace {

/// Wraps `text` at spaces, which CLI11 does not do.
std::string wrapHelpText(std::string text) {
    constexpr std::size_t width = 72;
    for (std::size_t start = 0; text.size() - start > width;) {
        const std::size_t space = text.rfind(' ', start + width);
        if (space == std::string::npos || space < start) {
            break;
        }
        text[space] = '\n';
        start = space + 1;
    }
    return text;
}

} // namespace

void SettingsFlags::addTo(CLI::App& command, const std::function<bool(const Parameter&)>& isIncluded,
                          const std::string& defaultText) {
    for (const Parameter& parameter : getParameters()) {
        if (!isIncluded(parameter)) {
            continue;
        }
        const auto store = [this, &parameter](const std::string& text) {
            try {
                overrides_[parameter.key] = parameter.parse(text);
            } catch (const Error& error) {
                throw CLI::ValidationError(parameter.flag(), error.what());
            }
        };
        const std::string defaultValue = defaultText.empty() ? parameter.format(parameter.get(defaults_)) : defaultText;
        const std::string help =
            std::string(parameter.help) + " (" + parameter.describeRange() + "; default " + defaultValue + ")";
        command.add_option_function<std::string>(parameter.flag(), store, wrapHelpText(help))
            ->type_name(!parameter.choices.empty() ? "CHOICE"
                        : parameter.step == 1      ? "N"
                                                   : "X")
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
            ->group("Settings");
    }
}

void SettingsFlags::addPresetFlag(CLI::App& command) {
    const auto store = [this](const std::string& key) {
        try {
            defaults_ = findPreset(key).settings;
        } catch (const Error& error) {
            throw CLI::ValidationError("--preset", error.what());
        }
    };
    command
        .add_option_function<std::string>(
            "--preset", store,
            wrapHelpText("The values of the settings that are not given: recommended (the "
                         "default), or paper for the method as published"))
        ->type_name("NAME")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->group("Settings");
}

Settings SettingsFlags::applyOverrides(Settings base) const {
    if (const auto method = overrides_.find("method"); method != overrides_.end()) {
        base = selectMethod(base, static_cast<Method>(static_cast<int>(method->second)));
    }
    for (const auto& [key, value] : overrides_) {
        getParameter(key).set(base, value);
    }
    try {
        validate(base);
    } catch (const Error& error) {
        throw CLI::ValidationError(error.what());
    }
    return base;
}

} // namespace sunder::cli
