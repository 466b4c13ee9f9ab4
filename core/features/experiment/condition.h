#pragma once

#include "core/external/external_system.h"
#include "core/model/method.h"

#include <optional>
#include <string>

namespace sunder {

/// One column of the tables: the unprocessed mixture, an external system, or a method with some settings fixed and
/// others tuned on the validation set.
struct Condition {
    std::string key;                  ///< normalized, as in results.csv: "cre", "standard:window=1024"
    std::string label;                ///< for tables; marks a method that is not in the paper
    std::optional<Settings> settings; ///< nullopt for the unprocessed mixture and for a system
    std::vector<TuningAxis> axes;
    std::optional<ExternalSystem> system; ///< its name is both the key and the label
    std::string systemFingerprint;        ///< computeSystemFingerprint() when the experiment was planned

    /// An oracle reads the clean reference, so it is never the best of a comparison.
    [[nodiscard]] bool isOracle() const;
    [[nodiscard]] bool needsTrainingAudio() const;
    /// Whether its method starts from the built-in model.
    [[nodiscard]] bool isPretrained() const;
    /// Whether it adapts the built-in model to the training noise.
    [[nodiscard]] bool isAdapted() const;
    /// If false, all repeats share one computation.
    [[nodiscard]] bool usesSeed() const;

    /// Whether the key, and not the method's default, gives the value or the grid of the parameter.
    [[nodiscard]] bool assignsParameter(std::string_view parameterKey) const;

    /// The size of the grid that `axes` span.
    [[nodiscard]] std::size_t countGridPoints() const;

    /// Formats the value of each axis in `settings`, such as "λS 0.5, λN 0.1".
    [[nodiscard]] std::string formatTunedValues(const Settings& settings) const;
};

/// The parameter's symbol, or its label in lower case if it has no symbol.
std::string getParameterShortName(std::string_view parameterKey);

inline constexpr std::string_view noisyKey = "noisy";

/// Parses NAME[:KEY=VALUE]..., where NAME is a method or "noisy". One value fixes the parameter, and
/// slash-separated values define its grid. All other settings come from `base`. Throws Error.
Condition parseCondition(std::string_view text, const Settings& base);

/// Every name that parseCondition() accepts, except "noisy".
std::vector<std::string> listConditionNames();

/// The paper's methods.
std::vector<std::string> listDefaultConditionNames();

/// The methods that need neither training audio nor the clean reference.
std::vector<std::string> listUntrainedConditionNames();

} // namespace sunder
