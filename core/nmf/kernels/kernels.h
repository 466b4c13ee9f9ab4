#pragma once

#include "core/nmf/kernels/buffer.h"

#include <cstddef>
#include <cstdint>

// The optimized inner loops, compiled for each instruction set and dispatched at run time. They take raw pointers
// because Eigen must not be compiled for more than one instruction set.
//
// A tile holds `tileFrames` frames of a matrix in row-major order, so that a vector's lanes are consecutive frames. It
// is padded with zero rows to getPaddedRowCount().
namespace sunder::kernels {

using Size = std::ptrdiff_t;

inline constexpr Size tileFrames = 64;
inline constexpr Size maxLaneCount = 16;

/// Lower bounds for data scaled to a mean of 1. A multiplicative update cannot change a value of zero.
inline constexpr float factorEpsilon = 1e-12F;
inline constexpr float productEpsilon = 1e-12F;

constexpr Size roundUp(Size value, Size multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// The result is even, because bfloat16 values are stored in pairs, and includes one extra row for the ones in 1 H'.
constexpr Size getPaddedRowCount(Size rows) {
    return roundUp(rows + 1, 2);
}

constexpr Size getTileSize(Size rows) {
    return getPaddedRowCount(rows) * tileFrames;
}

/// Returns the row stride of an outer product accumulator, which has getPaddedRowCount() rows.
constexpr Size getAccumulatorStride(Size columns) {
    return roundUp(columns, maxLaneCount);
}

/// Returns whether the dispatched instruction set has the bfloat16 dot product.
bool hasBfloat16();

/// Returns the dispatched instruction set as a Highway target bit, such as HWY_AVX2.
std::int64_t getDispatchTarget();

/// A matrix in memory: element (i, j) is at values[i * rowStride + j * columnStride].
struct MatrixView {
    const float* values;
    Size rows;
    Size columns;
    Size rowStride;
    Size columnStride;

    [[nodiscard]] MatrixView transposed() const { return {values, columns, rows, columnStride, rowStride}; }
};

/// The left operand of products with tiles. Each row is an array of 32-bit words, and a word holds one float32 or two
/// bfloat16 values.
struct PackedMatrix {
    Size rows = 0;
    Size columns = 0;
    Size stride = 0;
    bool bfloat16 = false;
    Buffer words;
};

/// Copies `matrix` into `packed`, reusing its memory.
void pack(const MatrixView& matrix, bool bfloat16, PackedMatrix& packed);

/// The operands of update (1) that depend only on the dictionary.
struct Dictionary {
    PackedMatrix W;
    PackedMatrix transposedW;
    const float* inverseDenominator = nullptr; ///< 1 / (W' 1 + sparsity), for getPaddedRowCount(rank) bases
};

/// H <- H * (W' (V / WH)) / (W' 1), on one tile. H's rows are first multiplied by `scale`, unless it is null.
void updateActivations(const Dictionary& dictionary, const float* V, float* H, const float* scale);

/// Adds one tile's (V / WH) H' to the first rows of `sums`, and its 1 H' to the next row. Returns D(V | WH). If `sums`
/// is null, only the divergence is computed. `nextH` is prefetched unless it is null.
float accumulateSums(const PackedMatrix& W, const float* V, const float* H, float* sums, const float* nextH = nullptr);

/// product <- A * tile.
void multiply(const PackedMatrix& A, const float* tile, float* product);

/// What multiplyAdd() adds to a product. Either may be null.
struct Addends {
    const float* rowBiases = nullptr;
    const float* tile = nullptr; ///< may alias the product
};

/// product <- A * tile + addends, in float32. A has an even number of rows.
void multiplyAdd(const PackedMatrix& A, const float* tile, Addends addends, float* product);

struct Tile {
    const float* values;
    Size rows;
};

/// sums += left * right'.
void accumulateOuterProduct(Tile left, Tile right, bool bfloat16, float* sums);

} // namespace sunder::kernels
