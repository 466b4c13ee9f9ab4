#pragma once

#include "core/features/listening/trials.h"

namespace sunder {

/// The identifiers that replace condition and item names in an export. They are hashes keyed with data that only
/// test.json contains, so every copy of the test can map them back and a listener cannot.
class OpaqueIds {
public:
    /// `plan` must outlive this object.
    explicit OpaqueIds(const TestPlan& plan);

    /// The id is the same in every trial, so that results can be analyzed without the plan.
    [[nodiscard]] std::string makeConditionId(int conditionIndex) const;

    /// `trial` must be graded. The id has the "item#n" form that ResponseRecord::itemId() parses.
    [[nodiscard]] std::string makeTrialId(const Trial& trial) const;

    /// Returns the stem of the audio file that concatenates `conditionIndices` of item `itemIndex`.
    [[nodiscard]] std::string makeFileStem(int itemIndex, std::span<const int> conditionIndices) const;

    /// Replaces the opaque ids in `responses` with the plan's names. Other names are unchanged.
    void restoreNames(ResponseTable& responses) const;

    [[nodiscard]] static bool isConditionId(std::string_view name);

private:
    [[nodiscard]] std::string computeHash(std::string_view text) const;

    const TestPlan& plan_;
    std::string key_;
};

} // namespace sunder
