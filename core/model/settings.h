#pragma once

#include "core/nmf/options.h"

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace sunder {

enum class Method {
    Standard,
    Sparse,
    Ortho,
    Cre,
    Refined,
    Universal,
    SpectralSubtraction,
    Wiener,
    LogMmse,
    OracleIrm,
    OracleIbm
};

/// Whether a model has the safeguards of protection.h.
enum class Protection { Off, On };

// Values of Settings::windowSamples that stand for a duration: see resolveWindowSamples().
inline constexpr int autoWindow = 0; ///< the method's default duration
inline constexpr int longWindow = 1; ///< the method's default duration, but at least about 64 ms

/// The values of the parameters that have no member in Settings, such as "mu" and "refinement_steps", by key. Only
/// the parameter table declares them, so that a new one changes no header.
class MethodParameters {
public:
    MethodParameters() = default;
    MethodParameters(std::initializer_list<std::pair<std::string_view, double>> values);

    /// The value that was set, or else the parameter's default. Throws Error unless `key` names such a parameter.
    [[nodiscard]] double get(std::string_view key) const;

    /// Throws Error unless `key` names such a parameter.
    void set(std::string_view key, double value);

    bool operator==(const MethodParameters&) const = default;

private:
    /// Sorted by key and without default values, so that equal settings compare equal. The table owns the keys.
    std::vector<std::pair<std::string_view, double>> values_;
};

/// Every input of a result except the audio. The initializers are the `recommended` preset. parameters.h describes
/// each member.
struct Settings {
    Method method = Method::Cre;
    double lambdaS = 0.02;
    double lambdaN = 0.2;
    double sparsity = 5;
    int rank = 128;
    int iterations = 100;
    int windowSamples = longWindow;
    int rateHz = 16000;
    int frameStride = 4;
    Solver solver = Solver::Full;
    Precision precision = Precision::Fastest;
    std::uint32_t seed = 1;
    int separationIterations = 30;
    double gainExponent = 2;
    double snrDb = 0;
    Protection protection = Protection::On;
    MethodParameters methodParameters;

    bool operator==(const Settings&) const = default;
};

/// `settings` with the values that their method imposes: see MethodDescriptor::fixedValues.
Settings applyFixedValues(Settings settings);

/// The rate at which the method works: its fixed rate if it has one, and otherwise `settings.rateHz`.
int resolveRateHz(const Settings& settings);

/// The window length in samples: the method's fixed length if it has one, and otherwise `settings.windowSamples`, with
/// autoWindow and longWindow replaced by the nearest supported length.
int resolveWindowSamples(const Settings& settings);

/// Settings whose result approximates that of `settings`, for about 1/64 of the training work.
Settings makePreviewSettings(const Settings& settings);

} // namespace sunder
