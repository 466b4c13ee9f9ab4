#include "core/features/experiment/manifest.h"
#include "core/model/parameters.h"

#include <boost/algorithm/string/join.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

namespace sunder {
namespace {

/// Formats `value` as JSON, which escapes the control characters of names.
std::string formatPlanValue(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

using PlanProperties = std::map<std::string, std::string>;

PlanProperties listOptionProperties(const ExperimentPlan& plan) {
    const auto formatList = [](auto&& values) { return formatPlanValue(std::vector(std::from_range, values)); };
    PlanProperties properties{
        {"Sunder's version", plan.version},
        {"the matrix product precision, which --precision float32 makes equal on all CPUs",
         plan.bfloat16 ? "bfloat16" : "float32"},
        {"the noises", formatList(plan.corpus.noises | std::views::transform(&Splits::name))},
        {"the methods", formatList(plan.conditions | std::views::drop(1) | std::views::transform(&Condition::key))},
        {"the test mixtures", plan.isPaired() ? "recorded" : "generated"},
        {"the SNRs", plan.isPaired() ? "none" : formatList(plan.options.snrsDb)},
        {"the validation SNR", formatSnr(plan.options.validationSnrDb)},
        {"the repeats", std::to_string(plan.options.repeats)},
        {"the tuning metric", plan.options.tuningMetric},
        {"the baseline", plan.conditions[plan.baseline].key},
        {"the PESQ program", formatPlanValue(plan.options.pesq.command)},
        {"the PESQ variants", formatList(plan.options.pesq.variants)}};
    for (const Parameter& parameterInfo : getParameters()) {
        properties[std::string(parameterInfo.key)] = parameterInfo.format(parameterInfo.get(plan.options.settings));
    }
    return properties;
}

PlanProperties listFileFingerprints(const Splits& splits) {
    PlanProperties properties;
    for (const auto& [part, partName] : std::views::zip(splits.parts(), Splits::partNames)) {
        for (const Recording& recording : *part) {
            properties[formatPlanValue(splits.name + ' ' + partName + " file " + recording.name)] =
                hashRecordings({&recording, 1});
        }
    }
    return properties;
}

void addFileDifferences(const Splits& earlier, const Splits& later, std::vector<std::string>& differences) {
    PlanProperties old = listFileFingerprints(earlier);
    const auto removeQuotes = [](const std::string& name) { return name.substr(1, name.size() - 2); };
    for (const auto& [name, fingerprint] : listFileFingerprints(later)) {
        const auto before = old.extract(name);
        if (!before || before.mapped() != fingerprint) {
            differences.push_back(removeQuotes(name) + (before ? " (changed)" : " (new)"));
        }
    }
    for (const std::string& name : old | std::views::keys) {
        differences.push_back(removeQuotes(name) + " (removed)");
    }
}

} // namespace

std::string describePlanDifferences(const ExperimentPlan& earlier, const ExperimentPlan& later) {
    std::vector<std::string> differences;
    const PlanProperties old = listOptionProperties(earlier);
    for (const auto& [name, value] : listOptionProperties(later)) {
        if (old.at(name) != value) {
            differences.push_back(std::format("{} ({}, now {})", name, old.at(name), value));
        }
    }
    for (const Condition& condition : later.conditions) {
        const auto before = std::ranges::find(earlier.conditions, condition.key, &Condition::key);
        if (before != earlier.conditions.end() && before->systemFingerprint != condition.systemFingerprint) {
            differences.push_back("the system " + condition.key + " (its command or its files have changed)");
        }
    }
    if (!earlier.builtInModelSha256.empty() && !later.builtInModelSha256.empty() &&
        earlier.builtInModelSha256 != later.builtInModelSha256) {
        differences.emplace_back("the built-in model");
    }
    addFileDifferences(earlier.corpus.speech, later.corpus.speech, differences);
    for (const Splits& noise : later.corpus.noises) {
        const auto before = std::ranges::find(earlier.corpus.noises, noise.name, &Splits::name);
        if (before != earlier.corpus.noises.end()) {
            addFileDifferences(*before, noise, differences);
        }
    }
    constexpr std::size_t maxListedDifferences = 5;
    if (const std::size_t count = differences.size(); count > maxListedDifferences) {
        differences.resize(maxListedDifferences);
        differences.push_back("and " + std::to_string(count - maxListedDifferences) + " more");
    }
    return boost::join(differences, "; ");
}

} // namespace sunder
