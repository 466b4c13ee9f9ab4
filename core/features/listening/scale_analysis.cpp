#include "core/features/listening/scale_analysis.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <map>

namespace sunder {
namespace {

/// The ratings of one condition, sorted by listener and trial like the merged records.
struct ConditionRatings {
    std::string name;
    std::vector<const ResponseRecord*> records;
    std::vector<double> values;
};

/// Accumulates one mean per listener. The values of each listener must be added consecutively.
class ListenerMeans {
public:
    void add(const std::string& listener, double value) {
        if (last_ == nullptr || *last_ != listener) {
            last_ = &listener;
            means_.push_back(0);
            count_ = 0;
        }
        means_.back() += (value - means_.back()) / ++count_;
    }

    [[nodiscard]] const std::vector<double>& means() const { return means_; }

private:
    std::vector<double> means_;
    const std::string* last_ = nullptr;
    int count_ = 0;
};

ConditionSummary summarizeRatings(const ConditionRatings& ratings) {
    ListenerMeans listeners;
    for (const auto& [record, value] : std::views::zip(ratings.records, ratings.values)) {
        listeners.add(record->listener, value);
    }
    return {.name = ratings.name,
            .count = static_cast<int>(ratings.values.size()),
            .box = computeRatingBox(ratings.values),
            .mean = computeMeanInterval(ratings.values),
            .listenerMean = computeBootstrapInterval(listeners.means(), 1)};
}

RatingComparison compareRatings(const ConditionRatings& a, const ConditionRatings& b, const TaskContext& taskContext) {
    const auto getQuestionKey = [](const ResponseRecord* record) { return std::tie(record->listener, record->trial); };
    ListenerMeans differences;
    for (std::size_t i = 0, j = 0; i < a.records.size() && j < b.records.size();) {
        const auto order = getQuestionKey(a.records[i]) <=> getQuestionKey(b.records[j]);
        if (std::is_eq(order)) {
            differences.add(a.records[i]->listener, a.values[i] - b.values[j]);
        }
        i += std::is_lteq(order) ? 1 : 0;
        j += std::is_gteq(order) ? 1 : 0;
    }
    return {.first = a.name,
            .second = b.name,
            .medianDifference = computeMedian(a.values) - computeMedian(b.values),
            .permutation = {runMedianPermutationTest(a.values, b.values, Random(1), taskContext)},
            .meanDifference = computeMean(differences.means()),
            .pairedT = {runPairedTTest(differences.means())}};
}

void flagOutliers(const ConditionRatings& ratings, int scaleIndex, std::vector<RatingOutlier>& outliers) {
    std::map<std::string_view, std::vector<const ResponseRecord*>> byItem;
    for (const ResponseRecord* record : ratings.records) {
        byItem[record->trial].push_back(record);
    }
    const auto getValue = [scaleIndex](const ResponseRecord* record) { return record->values[scaleIndex]; };
    for (const auto& records : byItem | std::views::values) {
        const RatingBox box = computeRatingBox({std::from_range, records | std::views::transform(getValue)});
        for (const ResponseRecord* record : records) {
            if (getValue(record) < box.lowWhisker || getValue(record) > box.highWhisker) {
                outliers.push_back({record->listener, record->trial, ratings.name, getValue(record)});
            }
        }
    }
}

std::vector<ConditionRatings> groupRatingsByCondition(std::span<const ResponseRecord> records,
                                                      std::span<const std::string> conditions, int scaleIndex) {
    std::map<std::string_view, ConditionRatings> byName;
    for (const ResponseRecord& record : records) {
        ConditionRatings& ratings = byName[record.condition];
        ratings.records.push_back(&record);
        ratings.values.push_back(record.values[scaleIndex]);
    }
    std::vector<ConditionRatings> groups;
    for (const std::string& name : conditions) {
        groups.push_back(std::move(byName.at(name)));
        groups.back().name = name;
    }
    return groups;
}

} // namespace

std::vector<ConditionSummary> summarizeConditions(std::span<const ResponseRecord> records,
                                                  std::span<const std::string> conditions, int scaleIndex,
                                                  const TaskContext& taskContext) {
    const std::vector<ConditionRatings> groups = groupRatingsByCondition(records, conditions, scaleIndex);
    std::vector<ConditionSummary> summaries(groups.size());
    parallelFor(std::ssize(groups), [&](std::ptrdiff_t index) {
        taskContext.throwIfCancelled();
        summaries[index] = summarizeRatings(groups[index]);
    });
    return summaries;
}

ScaleAnalysis analyzeScale(std::span<const ResponseRecord> records, std::span<const std::string> conditions,
                           int scaleIndex, const TaskContext& taskContext) {
    ScaleAnalysis analysis{.conditions = summarizeConditions(records, conditions, scaleIndex, taskContext),
                           .anova = computeRatingAnova(records, conditions, scaleIndex)};
    std::vector<std::string> systems(conditions.begin(), conditions.end());
    if (std::erase_if(systems, isReservedCondition) > 0 && systems.size() > 1) {
        analysis.systemAnova = computeRatingAnova(records, systems, scaleIndex);
    }
    const std::vector<ConditionRatings> conditionRatings = groupRatingsByCondition(records, conditions, scaleIndex);
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t firstIndex = 0; firstIndex < conditions.size(); ++firstIndex) {
        flagOutliers(conditionRatings[firstIndex], scaleIndex, analysis.outliers);
        for (std::size_t secondIndex = firstIndex + 1; secondIndex < conditions.size(); ++secondIndex) {
            pairs.emplace_back(firstIndex, secondIndex);
        }
    }
    analysis.comparisons.resize(pairs.size());
    parallelFor(std::ssize(pairs), [&](std::ptrdiff_t index) {
        analysis.comparisons[index] =
            compareRatings(conditionRatings[pairs[index].first], conditionRatings[pairs[index].second], taskContext);
    });
    adjustPValueFamily(analysis.comparisons, &RatingComparison::permutation);
    adjustPValueFamily(analysis.comparisons, &RatingComparison::pairedT);
    return analysis;
}

} // namespace sunder
