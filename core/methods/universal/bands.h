#pragma once

#include "core/methods/universal/dimensions.h"

#include <array>

// The network works on bands: single bins up to 1.5 kHz, where harmonics matter most, and wider groups above.
namespace sunder::universal {

inline constexpr Index bandCount = 192;

/// Band b holds the bins from bandEdges[b] up to, but not including, bandEdges[b + 1].
inline constexpr std::array<Index, bandCount + 1> bandEdges = [] {
    std::array<Index, bandCount + 1> edges{};
    for (Index band = 0; band < bandCount; ++band) {
        edges[band + 1] = edges[band] + (band < 96 ? 1 : band < 144 ? 2 : band < 176 ? 4 : 12);
    }
    edges.back() = binCount;
    return edges;
}();

constexpr Index getBandWidth(Index band) {
    return bandEdges[band + 1] - bandEdges[band];
}

/// Sums each column's bins by band.
Matrix sumBands(const Eigen::Ref<const Matrix>& bins);

/// Gives each bin the value of its band.
Matrix repeatBands(const Eigen::Ref<const Matrix>& bands);

/// Divides each band's value evenly among its bins, which sumBands() undoes.
Matrix distributeBands(const Eigen::Ref<const Matrix>& bands);

} // namespace sunder::universal
