#include "core/features/listening/item_analysis.h"

#include "core/statistics/statistics.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace sunder {

ItemRatings groupRatingsByItem(std::span<const ResponseRecord> records, TestKind kind, int scaleIndex) {
    ItemRatings ratings;
    for (const ResponseRecord& record : records) {
        const double value = record.values[scaleIndex];
        if (std::isnan(value)) {
            continue;
        }
        auto& byCondition = ratings[record.itemId()];
        if (kind == TestKind::Abx) {
            const auto [first, second] = std::minmax(record.condition, record.otherCondition);
            byCondition[std::format("{} and {}", first, second)].push_back(value);
            continue;
        }
        byCondition[record.condition].push_back(value);
        if (kind == TestKind::Preference) {
            byCondition[record.otherCondition].push_back(1 - value);
        }
    }
    return ratings;
}

RatingAnova computeRatingAnova(std::span<const ResponseRecord> records, std::span<const std::string> conditions,
                               int scaleIndex) {
    std::map<std::string_view, std::size_t> conditionIndices;
    for (const std::string& condition : conditions) {
        conditionIndices.emplace(condition, conditionIndices.size());
    }
    std::map<std::string, std::size_t> itemIndices;
    for (const ResponseRecord& record : records) {
        if (conditionIndices.contains(record.condition)) {
            itemIndices.try_emplace(record.itemId(), itemIndices.size());
        }
    }
    const std::size_t cellCount = conditions.size() * itemIndices.size();
    RatingAnova anova;
    std::vector<std::vector<double>> subjects;
    const auto haveSameListener = [](const ResponseRecord& a, const ResponseRecord& b) {
        return a.listener == b.listener;
    };
    for (const auto session : records | std::views::chunk_by(haveSameListener)) {
        std::map<std::size_t, std::vector<double>> cells; // sparse, because a listener may rate few of many items
        for (const ResponseRecord& record : session) {
            if (const auto found = conditionIndices.find(record.condition); found != conditionIndices.end()) {
                const std::size_t cell = found->second * itemIndices.size() + itemIndices.at(record.itemId());
                cells[cell].push_back(record.values[scaleIndex]);
            }
        }
        if (cells.size() == cellCount) {
            subjects.emplace_back(std::from_range, cells | std::views::values | std::views::transform(computeMean));
        } else {
            ++anova.incompleteListenerCount;
        }
    }
    anova.listenerCount = static_cast<int>(subjects.size());
    if (subjects.size() < 2) {
        anova.reason = std::format("it needs 2 listeners who rated every condition on every item, and the count is {}",
                                   subjects.size());
    } else if (cellCount < 2) {
        anova.reason = "it needs 2 conditions or 2 items";
    } else {
        anova.effects = computeRepeatedMeasuresAnova(subjects, static_cast<int>(conditions.size()),
                                                     static_cast<int>(itemIndices.size()));
    }
    return anova;
}

} // namespace sunder
