#include "core/model/parameters.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

bool isValidValue(const Parameter& parameter, double value) {
    if (!parameter.choices.empty()) {
        return std::ranges::contains(parameter.choices, value, &Choice::value);
    }
    return value >= parameter.minimum && value <= parameter.maximum &&
           (parameter.step != 1 || value == std::floor(value));
}

[[noreturn]] void throwInvalidValue(const Parameter& parameter, std::string_view text) {
    const bool decimalComma = parameter.choices.empty() && text.contains(',');
    throw Error("The setting " + std::string(parameter.key) + " cannot be '" + std::string(text.substr(0, 40)) +
                "': it takes " + parameter.describeRange() + (decimalComma ? ", written with a decimal point" : ""));
}

} // namespace

std::string formatDecimal(double value) {
    std::array<char, 400> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr};
}

double Parameter::get(const Settings& settings) const {
    return getMember != nullptr ? getMember(settings) : settings.methodParameters.get(key);
}

void Parameter::set(Settings& settings, double value) const {
    if (setMember != nullptr) {
        setMember(settings, value);
    } else {
        settings.methodParameters.set(key, value);
    }
}

std::string Parameter::flag() const {
    std::string text = "--" + std::string(key);
    std::ranges::replace(text, '_', '-');
    return text;
}

std::string Parameter::format(double value) const {
    const auto choice = std::ranges::find(choices, value, &Choice::value);
    return choice != choices.end() ? choice->name : formatDecimal(value);
}

double Parameter::parse(std::string_view text) const {
    if (!choices.empty()) {
        const auto choice = std::ranges::find(choices, toLowerCase(text), &Choice::name);
        if (choice == choices.end()) {
            throwInvalidValue(*this, text);
        }
        return choice->value;
    }
    const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, errorCode] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (errorCode != std::errc() || end != digits.data() + digits.size() || !isValidValue(*this, value)) {
        throwInvalidValue(*this, text);
    }
    return value + 0.0; // -0 becomes 0
}

std::string Parameter::describeRange() const {
    if (choices.empty()) {
        return (step == 1 ? "whole numbers from " : "") + formatDecimal(minimum) + " to " + formatDecimal(maximum);
    }
    return std::ranges::to<std::string>(choices | std::views::transform(&Choice::name) |
                                        std::views::join_with(std::string_view(", ")));
}

const Parameter& getParameter(std::string_view key) {
    const auto found = std::ranges::find(getParameters(), key, &Parameter::key);
    if (found == getParameters().end()) {
        throw Error("There is no setting called '" + std::string(key.substr(0, 40)) + "'");
    }
    return *found;
}

Settings resetUnstoredParameters(Settings settings) {
    for (const Parameter& parameter : getParameters()) {
        if (!parameter.isStoredInModel) {
            parameter.set(settings, parameter.defaultValue);
        }
    }
    return settings;
}

void validate(const Settings& settings) {
    for (const Parameter& parameter : getParameters()) {
        if (!isValidValue(parameter, parameter.get(settings))) {
            throwInvalidValue(parameter, formatDecimal(parameter.get(settings)));
        }
    }
}

} // namespace sunder
