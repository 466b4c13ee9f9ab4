#pragma once

#include "core/model/parameters.h"

#include <map>
#include <optional>

namespace sunder {

/// A panel parameter that a lesson can set and a student can change.
struct PanelOption {
    Parameter parameter;
    double initialValue = 0;
    bool isSetting = false; ///< whether its value goes into the panel's Settings
};

/// A type of interactive panel, which lessons refer to by name.
struct PanelKind {
    std::string_view name;
    std::vector<PanelOption> options;
    std::vector<std::string> defaultControls; ///< the options that get a control unless the lesson names others
    std::optional<Method> method;             ///< the only method of a panel that has no option `method`

    /// Throws an Error that lists the valid options if `key` is unknown.
    [[nodiscard]] const PanelOption& getOption(std::string_view key) const;
};

std::span<const PanelKind> getPanelKinds();

/// Throws an Error that lists the valid panels if `name` is unknown.
const PanelKind& getPanelKind(std::string_view name);

/// Option values by key. The value of a choice is its index in the list, unless its name is a number.
using PanelValues = std::map<std::string, double, std::less<>>;

/// The values of the option `sound`.
enum class LessonSound { Tones, Phrase, Speech, Noise };

/// Whether `method` trains its dictionaries on the lesson's audio, as every panel with the option `method` assumes.
bool trainsLessonDictionaries(Method method);

/// Returns settings that train in a fraction of a second and give the same results on every CPU. The entries of
/// `values` that are engine parameters override them.
Settings makeLessonSettings(const PanelKind* kind = nullptr, const PanelValues& values = {});

} // namespace sunder
