#include "core/features/listening/opaque_ids.h"

#include "core/io/hash.h"

#include <algorithm>
#include <format>
#include <map>

namespace sunder {
namespace {

// Existing exports depend on these constants and on the hashed text: a change makes their results unreadable.
constexpr std::size_t hashDigitCount = 12;
constexpr std::string_view conditionPrefix = "sound-";

using NameMap = std::map<std::string, std::string>;

void renameIfMapped(const NameMap& names, std::string& name) {
    if (const auto found = names.find(name); found != names.end()) {
        name = found->second;
    }
}

/// Release 0.1.1 exported the real names, and webMUSHRA's MUSHRA page truncates a name at its first apostrophe.
void addTruncatedNames(const TestPlan& plan, NameMap& names) {
    const auto truncate = [](const std::string& name) {
        const std::string prefix = name.substr(0, name.find('\''));
        return prefix.substr(0, prefix.find_last_not_of(' ') + 1);
    };
    for (const std::string& name : plan.conditions) {
        if (std::ranges::count(plan.conditions, truncate(name), truncate) == 1) {
            names.emplace(truncate(name), name);
        }
    }
    names.erase("");
}

} // namespace

OpaqueIds::OpaqueIds(const TestPlan& plan) : plan_(plan), key_(plan.id) {
    for (const Stimulus& stimulus : plan.items.front().stimuli) {
        key_ += std::format(" {} {}", stimulus.sha256, stimulus.gainDb);
    }
}

std::string OpaqueIds::computeHash(std::string_view text) const {
    return computeSha256(std::format("{}\n{}", key_, text)).substr(0, hashDigitCount);
}

std::string OpaqueIds::makeConditionId(int conditionIndex) const {
    return std::string(conditionPrefix) + computeHash(std::format("condition {}", conditionIndex));
}

std::string OpaqueIds::makeTrialId(const Trial& trial) const {
    const std::string itemId = "item-" + computeHash(std::format("item {}", trial.item));
    const std::string number = trial.id.substr(plan_.items[trial.item].id.size());
    return number.empty() ? itemId : itemId + '#' + computeHash(itemId + number);
}

std::string OpaqueIds::makeFileStem(int itemIndex, std::span<const int> conditionIndices) const {
    return computeHash(std::format("file {} {}", itemIndex, conditionIndices));
}

bool OpaqueIds::isConditionId(std::string_view name) {
    return name.starts_with(conditionPrefix) && name.size() == conditionPrefix.size() + hashDigitCount;
}

void OpaqueIds::restoreNames(ResponseTable& responses) const {
    NameMap conditions;
    for (const auto& [index, name] : plan_.conditions | std::views::enumerate) {
        conditions.emplace(makeConditionId(static_cast<int>(index)), name);
    }
    if (responses.kind == TestKind::Mushra) {
        addTruncatedNames(plan_, conditions);
    }
    NameMap trials;
    if (std::ranges::any_of(responses.records,
                            [](const ResponseRecord& record) { return record.trial.starts_with("item-"); })) {
        for (const Trial& trial : makeGradedTrials(plan_)) {
            trials.emplace(makeTrialId(trial), trial.id);
        }
    }
    for (ResponseRecord& record : responses.records) {
        // webMUSHRA names the labeled stimulus of an ABX page "reference", and the export uses the first condition for
        // it.
        if (responses.kind == TestKind::Abx && record.condition == referenceName) {
            record.condition = plan_.conditions.front();
        }
        renameIfMapped(conditions, record.condition);
        renameIfMapped(conditions, record.otherCondition);
        renameIfMapped(trials, record.trial);
    }
}

} // namespace sunder
