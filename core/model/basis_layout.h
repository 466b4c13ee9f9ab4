#pragma once

#include "core/base/matrix.h"
#include "core/nmf/options.h"

namespace sunder {

/// Assigns the rows of the activations H, and the columns of the concatenated dictionaries, to the sources. The speech
/// bases come first. The two ranks may differ.
struct BasisLayout {
    Index speechRank = 0;
    Index noiseRank = 0;

    [[nodiscard]] Index getBasisCount() const { return speechRank + noiseRank; }
    [[nodiscard]] Index getRank(Source source) const { return source == Source::Speech ? speechRank : noiseRank; }

    /// The row of H that belongs to column `basis` of `source`'s dictionary.
    [[nodiscard]] Index getRow(Source source, Index basis) const {
        return basis + (source == Source::Speech ? 0 : speechRank);
    }

    /// All of `source`'s rows, for Eigen's indexing: `H(layout.getRows(source), Eigen::all)`.
    [[nodiscard]] auto getRows(Source source) const { return Eigen::seqN(getRow(source, 0), getRank(source)); }
};

} // namespace sunder
