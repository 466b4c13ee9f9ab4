#include "core/methods/universal/bands.h"

#include <algorithm>
#include <numeric>

namespace sunder::universal {

Matrix sumBands(const Eigen::Ref<const Matrix>& bins) {
    Matrix bands(bandCount, bins.cols());
    for (Index column = 0; column < bins.cols(); ++column) {
        const float* values = bins.col(column).data();
        for (Index band = 0; band < bandCount; ++band) {
            // Eigen's order of summation would depend on the column's alignment.
            bands(band, column) = std::accumulate(values + bandEdges[band], values + bandEdges[band + 1], 0.0F);
        }
    }
    return bands;
}

Matrix repeatBands(const Eigen::Ref<const Matrix>& bands) {
    std::array<Index, binCount> bandOfBin{};
    for (Index band = 0; band < bandCount; ++band) {
        std::fill_n(bandOfBin.begin() + bandEdges[band], getBandWidth(band), band);
    }
    return bands(bandOfBin, Eigen::all);
}

Matrix distributeBands(const Eigen::Ref<const Matrix>& bands) {
    const Vector inverseWidths =
        Vector::NullaryExpr(bandCount, [](Index band) { return 1 / static_cast<float>(getBandWidth(band)); });
    return repeatBands(inverseWidths.asDiagonal() * bands);
}

} // namespace sunder::universal
