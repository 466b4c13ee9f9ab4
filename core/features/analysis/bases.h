#pragma once

#include "core/features/analysis/reconstruction.h"

namespace sunder {

struct Snapshot;

enum class BasisStatus {
    Active,
    Dead,     ///< its contribution to its own source is below 1% of the mean over the dictionary
    Collapsed ///< concentrated in one bin (narrower than any real sound), or a duplicate of an earlier basis
};

/// The fractions are NaN if there is no audio to measure them on.
struct BasisStatistics {
    double centroidHz = 0;
    double ownFraction = 0;   ///< of its own source's magnitude, reconstructed by its dictionary alone
    double otherFraction = 0; ///< of the other source's magnitude, reconstructed by both dictionaries as in separation
    BasisStatus status = BasisStatus::Active;
    bool isAdaptive = false; ///< its column holds gains on a running estimate of the noise, and it has no statistics
};

/// Computes the statistics of each basis on a sample of the frames of `audio`, which may be empty. The bases of a
/// pretrained model are all Active: one recording shows neither that a basis is useless nor how to repair it.
PerSource<std::vector<BasisStatistics>> computeBasisStatistics(const Model& model, const TrainingSet& audio,
                                                               const TaskContext& taskContext = {});

enum class BasisOrder {
    Centroid,         ///< ascending centroidHz
    Energy,           ///< descending ownFraction
    OtherSourceUsage, ///< descending otherFraction
    Trained
};

/// Returns a dictionary's column indices sorted by `order`. The sort is stable, and adaptive bases come last.
std::vector<int> sortBases(std::span<const BasisStatistics> statistics, BasisOrder order);

/// Both dictionaries with their columns permuted.
struct ArrangedBases {
    PerSource<Matrix> bases;
    Matrix coherence; ///< the cosine between each noise basis (row) and each speech basis (column)
    double meanCoherence = 0;
};

ArrangedBases arrangeBases(const Model& model, const PerSource<std::vector<int>>& order);

/// Returns one sentence for each dictionary in which at least 20% of the bases are dead or collapsed. A large
/// self-reconstruction error does not indicate collapse, because useful weights also zero the bins that the other
/// source dominates.
std::string formatCollapseWarning(const Settings& settings, const PerSource<std::vector<BasisStatistics>>& statistics);

/// False if `snapshot` has no model, or that of a classical baseline or an oracle. The functions above need
/// dictionaries.
bool hasDictionaryModel(const Snapshot& snapshot);

/// The Standard method's settings to compare `settings` with. The weights that define their method are 0.
Settings makeStandardSettings(Settings settings);

} // namespace sunder
