#pragma once

#include "core/features/listening/response_table.h"
#include "core/statistics/anova.h"

namespace sunder {

/// The values by item and condition.
using ItemRatings = std::map<std::string, std::map<std::string, std::vector<double>>>;

/// Groups `values[scaleIndex]` of `records`. A preference counts for both of its conditions, as 1 for a win. An
/// answered ABX trial counts for the pair, under the name "A and B".
ItemRatings groupRatingsByItem(std::span<const ResponseRecord> records, TestKind kind, int scaleIndex);

/// A repeated-measures ANOVA whose first factor is the condition, and whose second is the item.
struct RatingAnova {
    int listenerCount = 0;           ///< those who rated every condition on every item
    int incompleteListenerCount = 0; ///< the others, who are left out
    std::vector<AnovaEffect> effects;
    std::string reason; ///< why `effects` is empty: a clause without a full stop
};

/// Analyzes the ratings of `conditions`, and ignores the others. Repeated ratings of one item are averaged. `records`
/// must be sorted by listener.
RatingAnova computeRatingAnova(std::span<const ResponseRecord> records, std::span<const std::string> conditions,
                               int scaleIndex);

} // namespace sunder
