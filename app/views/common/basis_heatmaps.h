#pragma once

#include "core/features/analysis/bases.h"
#include "core/pipeline/snapshot.h"
#include "widgets/plots/matrix_view.h"

namespace sunder {

/// A snapshot's dictionaries with their statistics and sort order, shared by the bases view and its tabs.
struct BasisAnalysis {
    SnapshotPtr snapshot;
    PerSource<std::vector<BasisStatistics>> statistics;
    PerSource<std::vector<int>> order; ///< the dictionary column at each sorted position
    ArrangedBases arranged;
    QString axisLabel; ///< label of an axis that follows `order`
};

using BasisAnalysisPtr = std::shared_ptr<const BasisAnalysis>;

/// One basis of one dictionary.
struct BasisId {
    Source source = Source::Speech;
    int column = 0;

    /// Its row in the activation matrix, which is also its index in SeparationConstraints::mutedBases.
    [[nodiscard]] int row(const Model& model) const {
        return static_cast<int>(model.getBasisLayout().getRow(source, column));
    }
};

/// Makes a dB heatmap of `bases`, whose columns have unit norm.
HeatmapData makeDictionaryHeatmap(MatrixPtr bases, int rateHz, const QString& columnLabel);

HeatmapData makeCoherenceHeatmap(MatrixPtr coherence);

} // namespace sunder
