#pragma once

#include "core/model/settings.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

/// The first stage that reads a parameter.
enum class Stage { Training, Separation, Mixing };

struct Choice {
    std::string name;  ///< in flags and files
    std::string label; ///< in the window
    double value = 0;
};

/// One value of Settings, declared once for the controls, the flags, the files and the reference page.
struct Parameter {
    std::string_view key; ///< "lambda_s" in files; the flag is --lambda-s
    std::string_view label;
    std::string_view symbol; ///< "λS", or empty
    std::string_view unit;
    std::string_view help;
    Stage stage = Stage::Training;
    bool advanced = false;       ///< rarely changed, so the window may collapse it
    bool isStoredInModel = true; ///< false if each separation chooses it, so that no model file may impose it
    double minimum = 0;
    double maximum = 0;
    double sliderMaximum = 0; ///< larger values can be typed
    double step = 1;          ///< the slider's resolution; 1 means that values are integers
    bool logarithmic = false;
    std::vector<Choice> choices; ///< unless empty, the only valid values
    double defaultValue = 0;     ///< in the `recommended` preset

    /// For an integer that sets the amount of training work: its value in a preview. Otherwise null.
    int (*computePreviewValue)(int value) = nullptr;

    /// Both are null for a parameter that is stored in Settings::methodParameters.
    double (*getMember)(const Settings&) = nullptr;
    void (*setMember)(Settings&, double) = nullptr;

    [[nodiscard]] double get(const Settings& settings) const;
    void set(Settings& settings, double value) const;

    /// The symbol, or the label if there is none.
    [[nodiscard]] std::string_view getShortName() const { return symbol.empty() ? label : symbol; }

    /// The command-line flag, such as "--lambda-s".
    [[nodiscard]] std::string flag() const;

    /// Formats `value` as a flag's argument, independently of the locale.
    [[nodiscard]] std::string format(double value) const;

    /// Parses a flag's argument. Throws an Error that names the parameter and its valid range.
    [[nodiscard]] double parse(std::string_view text) const;

    /// The valid values, such as "0 to 10" or "full, minibatch".
    [[nodiscard]] std::string describeRange() const;
};

std::span<const Parameter> getParameters();

/// Throws Error for an unknown key.
const Parameter& getParameter(std::string_view key);

/// Throws an Error that names the first invalid setting.
void validate(const Settings& settings);

/// `settings` as a model file stores them: a parameter that is not Parameter::isStoredInModel has its default.
Settings resetUnstoredParameters(Settings settings);

/// The shortest text without an exponent that parses back to `value`, independently of the locale.
std::string formatDecimal(double value);

} // namespace sunder
