#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/base/task_context.h"
#include "core/nmf/kernels/kernels.h"

#include <array>
#include <span>

// Eigen wrappers for the kernels' tiles and packed matrices.
namespace sunder {

using kernels::tileFrames;

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowVector = Eigen::RowVectorXf;
using TileArray = Eigen::Array<float, Eigen::Dynamic, tileFrames, Eigen::RowMajor>;
using TileMap = Eigen::Map<TileArray, Eigen::Aligned64>;
using ConstTileMap = Eigen::Map<const TileArray, Eigen::Aligned64>;

/// One value for each frame of a tile.
using FrameValues = Eigen::Array<float, 1, tileFrames>;

inline TileMap mapTile(float* tile, Index rows) {
    return {tile, rows, tileFrames};
}

inline ConstTileMap mapTile(const float* tile, Index rows) {
    return {tile, rows, tileFrames};
}

constexpr Index countTiles(Index frameCount) {
    return (frameCount + tileFrames - 1) / tileFrames;
}

/// Returns the number of valid frames in tile `index` of a matrix of `frameCount` frames.
constexpr Index countFramesInTile(Index index, Index frameCount) {
    return std::min(tileFrames, frameCount - index * tileFrames);
}

/// Copies tile `index` of the columns of `matrix` to `tile`, padded with zeros past the last column.
void readTile(const Matrix& matrix, Index index, float* tile);

/// Copies `tile` to tile `index` of the columns of `matrix`.
void writeTile(const float* tile, Index index, Matrix& matrix);

/// A tile that owns its memory. It is zero-initialized.
class OwnedTile {
public:
    explicit OwnedTile(Index rows);

    [[nodiscard]] float* data() { return buffer_.data(); }
    [[nodiscard]] const float* data() const { return buffer_.data(); }
    [[nodiscard]] TileMap operator*() { return {data(), rows_, tileFrames}; }
    [[nodiscard]] ConstTileMap operator*() const { return {data(), rows_, tileFrames}; }

    void read(const Matrix& matrix, Index index) { readTile(matrix, index, data()); }
    void write(Matrix& matrix, Index index) const { writeTile(data(), index, matrix); }

    /// Copies frame i from `columns[i]`.
    void gather(const std::array<const float*, tileFrames>& columns);

private:
    Index rows_;
    kernels::Buffer buffer_;
};

/// A zero-initialized sum of outer products of tiles.
class OuterProductAccumulator {
public:
    OuterProductAccumulator(Index rows, Index columns);

    [[nodiscard]] float* data() { return buffer_.data(); }
    [[nodiscard]] const float* data() const { return buffer_.data(); }
    void clear();

    /// Adds the other elements of `parts` to the first, in order, and returns the first.
    static const OuterProductAccumulator& reduceAccumulators(std::span<OuterProductAccumulator* const> parts,
                                                             const TaskContext& taskContext);

    /// Returns the first `rows` rows. `rows` may exceed the constructor's row count by one, for the row 1 H'.
    [[nodiscard]] auto topRows(Index rows) const {
        using Map = Eigen::Map<const RowMatrix, Eigen::Aligned64, Eigen::OuterStride<>>;
        return Map(buffer_.data(), rows, columns_, Eigen::OuterStride<>(kernels::getAccumulatorStride(columns_)));
    }

private:
    Index columns_;
    kernels::Buffer buffer_;
};

kernels::MatrixView makeMatrixView(const auto& matrix) {
    return {matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
}

/// A dictionary, packed for update (1).
class PackedDictionary {
public:
    /// `penalties` holds one sparsity weight per basis.
    void pack(const RowMatrix& W, const RowVector& penalties, bool bfloat16);
    void pack(const RowMatrix& W, double sparsity, bool bfloat16) {
        pack(W, RowVector::Constant(W.cols(), static_cast<float>(sparsity)), bfloat16);
    }
    [[nodiscard]] const kernels::Dictionary& operator*() const { return packed_; }
    [[nodiscard]] const kernels::PackedMatrix& W() const { return packed_.W; }

private:
    kernels::Dictionary packed_;
    RowVector inverseDenominator_;
};

/// Fills a tile of `rank` rows with random initial activations. A frame's values depend only on `random` and its frame
/// index, which counts from `firstFrame`.
void initializeActivations(float* tile, Index rank, Index firstFrame, const Random& random);

} // namespace sunder
