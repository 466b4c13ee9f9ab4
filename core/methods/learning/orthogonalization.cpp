#include "core/methods/learning/orthogonalization.h"

#include <vector>

namespace sunder::learning {

RowMatrix orthogonalize(const RowMatrix& matrix) {
    const bool isTall = matrix.rows() > matrix.cols();
    Matrix X = isTall ? Matrix(matrix.transpose()) : Matrix(matrix);
    X.stableNormalize();
    const Index rows = X.rows();
    std::vector<OwnedTile> tiles;
    for (Index index = 0; index < countTiles(X.cols()); ++index) {
        tiles.emplace_back(rows).read(X, index);
    }

    // The Newton-Schulz iteration X <- a X + b G X + c G G X with G = X X', with the coefficients of Jordan et al.
    // (2024).
    OuterProductAccumulator G(rows, rows);
    kernels::PackedMatrix packedG;
    OwnedTile first(rows);
    OwnedTile second(rows);
    for (int iteration = 0; iteration < 5; ++iteration) {
        G.clear();
        for (const OwnedTile& tile : tiles) {
            kernels::accumulateOuterProduct({tile.data(), rows}, {tile.data(), rows}, false, G.data());
        }
        kernels::pack(makeMatrixView(G.topRows(rows)), false, packedG);
        for (OwnedTile& tile : tiles) {
            kernels::multiply(packedG, tile.data(), first.data());
            kernels::multiply(packedG, first.data(), second.data());
            *tile = 3.4445F * *tile - 4.775F * *first + 2.0315F * *second;
        }
    }
    for (Index index = 0; index < std::ssize(tiles); ++index) {
        tiles[index].write(X, index);
    }
    return isTall ? RowMatrix(X.transpose()) : RowMatrix(X);
}

} // namespace sunder::learning
