#include "core/methods/refined/weights.h"

#include "core/methods/refined/features.h"

namespace sunder::refined {

Weights Weights::makeZeros(Index bins, Index bases, Index steps) {
    return {.analysis = RowMatrix::Zero(countInputRows(bins), bases),
            .synthesis = RowMatrix::Zero(bins, bases),
            .inputWeights = RowMatrix::Zero(1, countInputRows(bins)),
            .stepExponents = RowMatrix::Zero(1, steps),
            .featureWeights = RowMatrix::Zero(ContextFeatureCount, bins)};
}

} // namespace sunder::refined
