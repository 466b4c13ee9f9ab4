#pragma once

#include "core/model/parameters.h"

#include <functional>
#include <map>

namespace CLI {
class App;
}

namespace sunder::cli {

/// Adds a flag for each entry of the parameter table. The object must outlive parsing, and must not be moved.
class SettingsFlags {
public:
    explicit SettingsFlags(const Settings& defaults = {}) : defaults_(defaults) {}

    /// Adds a flag for each parameter for which `isIncluded` returns true. An invalid value is a usage error.
    /// If `defaultText` is not empty, the help text shows it instead of each default value.
    void addTo(CLI::App& command, const std::function<bool(const Parameter&)>& isIncluded,
               const std::string& defaultText = {});

    /// Adds --preset, whose values replace the defaults. The other flags override it, in any order.
    void addPresetFlag(CLI::App& command);

    /// Returns `base` with the flags' values applied. Throws CLI::ValidationError if the combination is invalid.
    [[nodiscard]] Settings applyOverrides(Settings base) const;
    [[nodiscard]] Settings getSettings() const { return applyOverrides(defaults_); }

    [[nodiscard]] bool isOverridden(std::string_view key) const { return overrides_.contains(key); }

private:
    Settings defaults_;
    std::map<std::string_view, double> overrides_;
};

} // namespace sunder::cli
