#pragma once

#include "core/features/experiment/plan.h"

namespace sunder {

/// One of `count` parts of an experiment. `index` starts at 1.
struct Shard {
    int index = 1;
    int count = 1;
};

/// Parses "I/N". Throws Error.
Shard parseShard(std::string_view text);

/// The cells of `shard`, in ascending order. Cells that differ only in SNR share their dictionaries, and the repeats of
/// a condition without a seed share everything, so they are in the same shard. The shards have about equal cost, and
/// each cell is in exactly one.
std::vector<CellIndex> listShardCells(const ExperimentPlan& plan, const Shard& shard);

/// Estimated costs of a condition's steps, for load balancing and progress. The unit is the training time of one CRE
/// dictionary.
struct ConditionCosts {
    ConditionCosts(const ExperimentPlan& plan, int condition);

    double training = 0; ///< once for all SNRs
    double tuning = 0;   ///< for each SNR
    double scoring = 0;  ///< for each SNR
};

} // namespace sunder
