#include "core/features/experiment/condition.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/presets.h"
#include "core/pipeline/tuning.h"

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {
namespace {

constexpr std::size_t maxGridPoints = 10000;

std::vector<std::string> splitAndTrim(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, separator)) {
        parts.push_back(boost::trim_copy(std::string(std::from_range, part)));
    }
    return parts.empty() ? std::vector<std::string>(1) : parts;
}

Condition makeNamedCondition(const std::string& name, const Settings& base) {
    if (name == noisyKey) {
        return {.key = name, .label = "Noisy"};
    }
    const auto info = std::ranges::find(getMethods(), name, &MethodDescriptor::key);
    if (info == getMethods().end()) {
        throw Error("Unknown method '" + name + "'. Valid methods: " + boost::join(listConditionNames(), ", "));
    }
    const Settings settings = selectMethod(base, info->method);
    return {name, std::string(info->label), settings,
            info->tuningAxes.empty() ? std::vector<TuningAxis>() : getSweepAxes(settings)};
}

void applyAssignment(Condition& condition, const std::string& assignment) {
    std::vector<std::string> keyAndValue = splitAndTrim(assignment, '=');
    if (keyAndValue.size() != 2 || !condition.settings) {
        throw Error("Cannot parse '" + assignment + "' after " + condition.key +
                    ": expected KEY=VALUE, as in cre:lambda_s=0.7:lambda_n=0/0.1/0.2");
    }
    std::ranges::replace(keyAndValue[0], '-', '_');
    const Parameter& assignedParameter = getParameter(keyAndValue[0]);
    if (std::ranges::contains(std::array{"method", "rate", "seed", "snr"}, assignedParameter.key)) {
        throw Error("The setting " + keyAndValue[0] + " belongs to the whole experiment, not to " + condition.key);
    }
    if (!getMethod(condition.settings->method).usesParameter(assignedParameter.key)) {
        throw Error("The setting " + keyAndValue[0] + " has no effect on " + condition.key);
    }
    if (condition.assignsParameter(keyAndValue[0])) {
        throw Error("The setting " + keyAndValue[0] + " is given twice in " + condition.key);
    }

    TuningAxis axis{assignedParameter.key};
    for (const std::string& text : splitAndTrim(keyAndValue[1], '/')) {
        axis.values.push_back(assignedParameter.parse(text));
    }
    std::ranges::sort(axis.values);
    axis.values.erase(std::ranges::unique(axis.values).begin(), axis.values.end());
    const auto format = [&](double value) { return assignedParameter.format(value); };
    const std::string values(std::from_range, axis.values | std::views::transform(format) | std::views::join_with('/'));
    condition.key += ':' + keyAndValue[0] + '=' + values;
    condition.label += ", " + getParameterShortName(assignedParameter.key) + ' ' + values;

    std::erase_if(condition.axes, [&](const TuningAxis& other) { return other.key == assignedParameter.key; });
    if (axis.values.size() == 1) {
        assignedParameter.set(*condition.settings, axis.values.front());
    } else {
        condition.axes.push_back(std::move(axis));
    }
}

std::vector<std::string> listMethodKeys(const auto& isIncluded) {
    std::vector<std::string> keys;
    for (const MethodDescriptor& method : getMethods()) {
        if (isIncluded(method)) {
            keys.emplace_back(method.key);
        }
    }
    return keys;
}

} // namespace

bool Condition::isOracle() const {
    return settings && getMethod(settings->method).isOracle();
}

bool Condition::needsTrainingAudio() const {
    return settings && getMethod(settings->method).needsTrainingAudio();
}

bool Condition::isPretrained() const {
    return settings && getMethod(settings->method).isPretrained();
}

bool Condition::isAdapted() const {
    if (!isPretrained()) {
        return false;
    }
    const std::string_view stepCountKey = std::get<AdaptingTrainer>(getMethod(settings->method).trainer).stepCountKey;
    return getParameter(stepCountKey).get(*settings) > 0 || std::ranges::contains(axes, stepCountKey, &TuningAxis::key);
}

bool Condition::usesSeed() const {
    return settings && getMethod(settings->method).usesParameter("seed") && isPretrained() == isAdapted();
}

bool Condition::assignsParameter(std::string_view parameterKey) const {
    return key.contains(std::format(":{}=", parameterKey));
}

std::size_t Condition::countGridPoints() const {
    const auto multiplyByAxisSize = [](std::size_t count, const TuningAxis& axis) {
        return std::min(count * axis.values.size(), maxGridPoints + 1);
    };
    return std::ranges::fold_left(axes, 1UZ, multiplyByAxisSize);
}

std::string Condition::formatTunedValues(const Settings& settings) const {
    std::vector<std::string> parts;
    parts.reserve(axes.size());
    for (const TuningAxis& axis : axes) {
        const Parameter& tunedParameter = getParameter(axis.key);
        parts.push_back(getParameterShortName(axis.key) + ' ' + tunedParameter.format(tunedParameter.get(settings)));
    }
    return boost::join(parts, ", ");
}

std::string getParameterShortName(std::string_view parameterKey) {
    const Parameter& found = getParameter(parameterKey);
    return found.symbol.empty() ? toLowerCase(found.label) : std::string(found.symbol);
}

Condition parseCondition(std::string_view text, const Settings& base) {
    const std::vector<std::string> parts = splitAndTrim(toLowerCase(text), ':');
    Condition condition = makeNamedCondition(parts.front(), base);
    for (const std::string& assignment : parts | std::views::drop(1)) {
        applyAssignment(condition, assignment);
    }
    if (condition.countGridPoints() > maxGridPoints) {
        throw Error("The grid of " + parts.front() + " has more than " + std::to_string(maxGridPoints) + " points");
    }
    return condition;
}

std::vector<std::string> listConditionNames() {
    return listMethodKeys([](const MethodDescriptor&) { return true; });
}

std::vector<std::string> listDefaultConditionNames() {
    return listMethodKeys([](const MethodDescriptor& method) { return method.inPaper; });
}

std::vector<std::string> listUntrainedConditionNames() {
    return listMethodKeys([](const MethodDescriptor& method) { return method.inputs == RequiredInputs(); });
}

} // namespace sunder
