#pragma once

#include "core/model/parameters.h"

namespace sunder {

/// The paper's method as published. Stored settings that omit a key take its value from here.
const Settings& getPaperSettings();

/// Named values for the parameters in which the presets differ.
struct Preset {
    std::string_view key;
    std::string_view label;
    Settings settings;

    /// `base` with this preset's values. The method, the rank and the other values that all presets share are
    /// unchanged.
    [[nodiscard]] Settings applyTo(Settings base) const;
};

/// `settings` with `method`, and with that method's MethodDescriptor::nonzeroDefaults.
Settings selectMethod(Settings settings, Method method);

/// The default comes first.
std::span<const Preset> getPresets();

/// Throws an Error that lists the presets if `key` names none.
const Preset& findPreset(std::string_view key);

/// The `paper` preset applied to `base`.
Settings applyPaperPreset(const Settings& base);

/// The preset that `settings` are described against: the one with their `protection`.
const Preset& findBasePreset(const Settings& settings);

/// The parameters that distinguish `settings` from their base preset: the method's tuned weights, and each other
/// parameter that the method uses and that has another value. The method itself is omitted.
std::vector<const Parameter*> listDistinguishingParameters(const Settings& settings);

/// The same as flags, each after a space, for the stages up to `lastStage`. `--preset` comes first if it is needed.
std::string formatDistinguishingFlags(const Settings& settings, Stage lastStage);

} // namespace sunder
