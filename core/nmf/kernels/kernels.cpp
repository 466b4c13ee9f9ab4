#include "core/nmf/kernels/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nmf/kernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/nmf/kernels/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {
namespace {

enum ScratchSlot { Ratios, RightOperand, Transposed };

/// Returns a thread-local buffer of at least `count` floats. It is reused for every tile, so it stays in the cache.
float* getScratchBuffer(ScratchSlot slot, Size count) {
    thread_local std::array<Buffer, 3> buffers;
    if (buffers[slot].size() < count) {
        buffers[slot] = Buffer(count);
    }
    return buffers[slot].data();
}

template <class Format>
HWY_INLINE Product makeProduct(const PackedMatrix& left, const float* right, std::span<const float> prefetchRange,
                               float initialValue = 0) {
    return {.left = left.words.data(),
            .leftStride = left.stride,
            .right = right,
            .rows = roundUp(left.rows, 2),
            .depth = roundUp(left.columns, Format::valuesPerWord) / Format::valuesPerWord,
            .initialValue = initialValue,
            .prefetchRange = prefetchRange};
}

/// Returns the range to prefetch so that each block's rows of `tile` are already in the cache.
HWY_INLINE std::span<const float> getPrefetchRange(const float* tile, Size rows) {
    const Size prefetchDistance = std::min<Size>(2 * blockRows, rows);
    return {tile + prefetchDistance * tileFrames, tile + rows * tileFrames};
}

/// Calls `visit(row, frame, even, odd)` for each pair of vectors in adjacent rows of `block`.
template <int Rows, int Vectors>
HWY_INLINE void forEachRowPair(const Block<Rows, Vectors>& block, const auto& visit) {
    SUNDER_UNROLL for (int i = 0; i < Rows; i += 2) {
        SUNDER_UNROLL for (int j = 0; j < Vectors; ++j) {
            visit(block.row + i, block.column + j * lanes, block.values[i][j], block.values[i + 1][j]);
        }
    }
}

HWY_INLINE Vec loadVector(const float* tile, Size row, Size frame) {
    return hn::Load(floats, tile + row * tileFrames + frame);
}

/// Converts `tile` to the right operand of a product. A float32 tile needs no conversion.
template <class Format>
HWY_INLINE const float* packRightOperand(const float* tile, Size rows) {
    if constexpr (Format::valuesPerWord == 1) {
        return tile;
    }
    float* words = getScratchBuffer(RightOperand, getTileSize(rows));
    for (Size row = 0; row < rows; row += 2) {
        SUNDER_UNROLL for (Size frame = 0; frame < tileFrames; frame += lanes) {
            Format::storeRows(loadVector(tile, row, frame), loadVector(tile, row + 1, frame), words, row, frame);
        }
    }
    return words;
}

/// Converts `tile` to the left operand of a product that sums over frames. A float32 tile needs no conversion.
template <class Format>
HWY_INLINE const float* packLeftOperand(const float* tile, Size rows) {
    if constexpr (Format::valuesPerWord == 1) {
        return tile;
    }
    float* words = getScratchBuffer(Ratios, getTileSize(rows));
    for (Size row = 0; row < rows; ++row) {
        SUNDER_UNROLL for (Size frame = 0; frame < tileFrames; frame += 2 * lanes) {
            Format::storeFrames(loadVector(tile, row, frame), loadVector(tile, row, frame + lanes), words, row, frame);
        }
    }
    return words;
}

template <class Format>
HWY_NOINLINE void computeRatios(const PackedMatrix& W, const float* V, const float* H, float* ratios) {
    const Product product =
        makeProduct<Format>(W, packRightOperand<Format>(H, W.columns), getPrefetchRange(V, W.rows), productEpsilon);
    forEachBlock<Format>(product, 0, tileFrames, [=](const auto& block) SUNDER_INLINE {
        forEachRowPair(block, [=](Size bin, Size frame, Vec even, Vec odd) SUNDER_INLINE {
            Format::storeRows(Format::divide(loadVector(V, bin, frame), even),
                              Format::divide(loadVector(V, bin + 1, frame), odd), ratios, bin, frame);
        });
    });
}

template <class Format>
HWY_NOINLINE void applyRatios(const Dictionary& dictionary, const float* ratios, float* H) {
    const Product product = makeProduct<Format>(dictionary.transposedW, ratios, {});
    const float* inverse = dictionary.inverseDenominator;
    forEachBlock<Format>(product, 0, tileFrames, [=](const auto& block) SUNDER_INLINE {
        const Vec lowerBound = broadcastUnhoisted(factorEpsilon);
        const auto update = [=](Size basis, Size frame, Vec sum) SUNDER_INLINE {
            const Vec updated = hn::Mul(hn::Mul(loadVector(H, basis, frame), sum), hn::Set(floats, inverse[basis]));
            hn::Store(hn::Max(updated, lowerBound), floats, H + basis * tileFrames + frame);
        };
        forEachRowPair(block, [=](Size basis, Size frame, Vec even, Vec odd) SUNDER_INLINE {
            update(basis, frame, even);
            update(basis + 1, frame, odd);
        });
    });
}

/// Stores V / WH in `ratios` as a left operand, and returns D(V | WH).
template <class Format>
HWY_NOINLINE float computeRatiosAndDivergence(const PackedMatrix& W, const float* V, const float* H, float* ratios) {
    HWY_ALIGN float totals[lanes] = {};
    const Product product = makeProduct<Format>(W, packRightOperand<Format>(H, W.columns), {}, productEpsilon);
    forEachBlock<Format>(product, 0, tileFrames, [=, &totals](const auto& block) SUNDER_INLINE {
        Vec divergence = hn::Zero(floats);
        const auto computeRatio = [&](int i, int j) SUNDER_INLINE {
            const Vec v = loadVector(V, block.row + i, block.column + j * lanes);
            const Vec ratio = Format::divide(v, block.values[i][j]);
            divergence = hn::Add(divergence, hn::MulAdd(v, computeLogarithm(ratio), hn::Sub(block.values[i][j], v)));
            return ratio;
        };
        SUNDER_UNROLL for (int i = 0; i < block.rows; ++i) {
            SUNDER_UNROLL for (int j = 0; j < block.vectors; j += 2) {
                const Vec first = computeRatio(i, j);
                Format::storeFrames(first, computeRatio(i, j + 1), ratios, block.row + i, block.column + j * lanes);
            }
        }
        hn::Store(hn::Add(hn::Load(floats, totals), divergence), floats, totals);
        asm("" : "+m"(totals)); // keeps `totals` in memory, which frees a register for the accumulators
    });
    return hn::GetLane(hn::SumOfLanes(floats, hn::Load(floats, totals)));
}

/// sums += left * right', where `left` has an even number of rows, stored by storeFrames.
template <class Format>
HWY_NOINLINE void addOuterProduct(Tile left, Tile right, float* sums, const float* nextRight) {
    constexpr Size depth = tileFrames / Format::valuesPerWord;
    const Size stride = getAccumulatorStride(right.rows);
    // Processes tileFrames columns at a time, so that the transposed block stays in the L1 cache.
    float* transposed = getScratchBuffer(Transposed, depth * tileFrames);
    for (Size first = 0; first < right.rows; first += tileFrames) {
        const Size columns = roundUp(std::min(tileFrames, right.rows - first), lanes);
        for (Size column = 0; column < columns; column += lanes) {
            for (Size index = 0; index < depth / lanes; ++index) {
                Vec square[lanes];
                SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                    const Size row = std::min(first + column + i, right.rows - 1);
                    square[i] = Format::loadFrames(right.values + row * tileFrames, index);
                }
                transpose(square);
                SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                    hn::Store(square[i], floats, transposed + (index * lanes + i) * tileFrames + column);
                }
            }
        }
        float* sumsBlock = sums + first;
        Product product{left.values, depth, transposed, left.rows, depth, 0, {}};
        if (nextRight != nullptr) {
            product.prefetchRange = {nextRight + first * tileFrames,
                                     nextRight + std::min(first + columns, right.rows) * tileFrames};
        }
        forEachRaggedBlock<Format>(product, 0, columns, [=](const auto& block) SUNDER_INLINE {
            forEachRowPair(block, [=](Size row, Size column, Vec even, Vec odd) SUNDER_INLINE {
                float* sum = sumsBlock + row * stride + column;
                hn::Store(hn::Add(hn::Load(floats, sum), even), floats, sum);
                hn::Store(hn::Add(hn::Load(floats, sum + stride), odd), floats, sum + stride);
            });
        });
    }
}

template <class Format>
HWY_INLINE void fillLeftRow(float value, float* tile, Size row) {
    for (Size frame = 0; frame < tileFrames; frame += 2 * lanes) {
        Format::storeFrames(hn::Set(floats, value), hn::Set(floats, value), tile, row, frame);
    }
}

/// Returns the bfloat16 nearest to `value`, in the upper 16 bits.
HWY_INLINE std::uint32_t roundToBfloat16(float value) {
    return (std::bit_cast<std::uint32_t>(value) + 0x8000U) & 0xffff0000U;
}

HWY_INLINE void packWords(const MatrixView& matrix, Size columnStride, Size first, Size last, PackedMatrix& packed) {
    for (Size row = 0; row < matrix.rows; ++row) {
        const float* HWY_RESTRICT source = matrix.values + row * matrix.rowStride;
        float* HWY_RESTRICT destination = packed.words.data() + row * packed.stride;
        if (!packed.bfloat16) {
            for (Size column = first; column < last; ++column) {
                destination[column] = source[column * columnStride];
            }
            continue;
        }
        for (Size word = first / 2; word < last / 2; ++word) {
            destination[word] = std::bit_cast<float>(roundToBfloat16(source[2 * word * columnStride]) >> 16U |
                                                     roundToBfloat16(source[(2 * word + 1) * columnStride]));
        }
        if (last % 2 != 0) {
            destination[last / 2] = std::bit_cast<float>(roundToBfloat16(source[(last - 1) * columnStride]) >> 16U);
        }
    }
}

} // namespace

std::int64_t getTarget() {
    return HWY_TARGET;
}

void pack(const MatrixView& matrix, PackedMatrix& packed) {
    if (matrix.columnStride == 1) {
        packWords(matrix, 1, 0, matrix.columns, packed);
        return;
    }
    // Packs maxLaneCount columns at a time, so that each cache line is loaded once.
    for (Size first = 0; first < matrix.columns; first += maxLaneCount) {
        packWords(matrix, matrix.columnStride, first, std::min(first + maxLaneCount, matrix.columns), packed);
    }
}

void updateActivations(const Dictionary& dictionary, const float* V, float* H, const float* scale) {
    for (Size basis = 0; scale != nullptr && basis < dictionary.W.columns; ++basis) {
        SUNDER_UNROLL for (Size frame = 0; frame < tileFrames; frame += lanes) {
            hn::Store(hn::Mul(loadVector(H, basis, frame), hn::Set(floats, scale[basis])), floats,
                      H + basis * tileFrames + frame);
        }
    }
    float* ratios = getScratchBuffer(Ratios, getTileSize(dictionary.W.rows));
    dispatchFormat(dictionary.W.bfloat16, [&]<class Format>(Format) {
        computeRatios<Format>(dictionary.W, V, H, ratios);
        applyRatios<Format>(dictionary, ratios, H);
    });
}

float accumulateSums(const PackedMatrix& W, const float* V, const float* H, float* sums, const float* nextH) {
    float* ratios = getScratchBuffer(Ratios, getTileSize(W.rows));
    return dispatchFormat(W.bfloat16, [&]<class Format>(Format) {
        const float divergence = computeRatiosAndDivergence<Format>(W, V, H, ratios);
        if (sums != nullptr) {
            for (Size row = W.rows; row < getPaddedRowCount(W.rows); ++row) {
                fillLeftRow<Format>(1, ratios, row);
            }
            addOuterProduct<Format>({ratios, getPaddedRowCount(W.rows)}, {H, W.columns}, sums, nextH);
        }
        return divergence;
    });
}

void multiply(const PackedMatrix& A, const float* tile, float* product) {
    dispatchFormat(A.bfloat16, [&]<class Format>(Format) {
        const Product operands =
            makeProduct<Format>(A, packRightOperand<Format>(tile, A.columns), getPrefetchRange(product, A.rows));
        forEachBlock<Format>(operands, 0, tileFrames, [=](const auto& block) SUNDER_INLINE {
            forEachRowPair(block, [=](Size row, Size frame, Vec even, Vec odd)
                                      SUNDER_INLINE { Float32::storeRows(even, odd, product, row, frame); });
        });
    });
}

void multiplyAdd(const PackedMatrix& A, const float* tile, Addends addends, float* product) {
    const Product operands = makeProduct<Float32>(A, tile, getPrefetchRange(product, A.rows));
    forEachBlock<Float32>(operands, 0, tileFrames, [=](const auto& block) SUNDER_INLINE {
        SUNDER_UNROLL for (int i = 0; i < block.rows; ++i) {
            const Size row = block.row + i;
            const Vec bias = hn::Set(floats, addends.rowBiases != nullptr ? addends.rowBiases[row] : 0);
            SUNDER_UNROLL for (int j = 0; j < block.vectors; ++j) {
                const Size frame = block.column + j * lanes;
                const Vec sum = hn::Add(block.values[i][j], bias);
                hn::Store(addends.tile != nullptr ? hn::Add(sum, loadVector(addends.tile, row, frame)) : sum, floats,
                          product + row * tileFrames + frame);
            }
        }
    });
}

void accumulateOuterProduct(Tile left, Tile right, bool bfloat16, float* sums) {
    const Size rows = roundUp(left.rows, 2);
    dispatchFormat(bfloat16, [&]<class Format>(Format) {
        addOuterProduct<Format>({packLeftOperand<Format>(left.values, rows), rows}, right, sums, nullptr);
    });
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sunder::kernels {

HWY_EXPORT(getTarget);
HWY_EXPORT(pack);
HWY_EXPORT(updateActivations);
HWY_EXPORT(accumulateSums);
HWY_EXPORT(multiply);
HWY_EXPORT(multiplyAdd);
HWY_EXPORT(accumulateOuterProduct);

std::int64_t getDispatchTarget() {
    return HWY_DYNAMIC_DISPATCH(getTarget)();
}

bool hasBfloat16() {
    return getDispatchTarget() == HWY_AVX3 && __builtin_cpu_supports("avx512bf16") != 0;
}

void pack(const MatrixView& matrix, bool bfloat16, PackedMatrix& packed) {
    if (packed.rows != matrix.rows || packed.columns != matrix.columns || packed.bfloat16 != bfloat16) {
        const Size stride = roundUp(bfloat16 ? (matrix.columns + 1) / 2 : matrix.columns, maxLaneCount);
        packed = {matrix.rows, matrix.columns, stride, bfloat16, Buffer(getPaddedRowCount(matrix.rows) * stride)};
        std::fill_n(packed.words.data(), packed.words.size(), 0.0F);
    }
    HWY_DYNAMIC_DISPATCH(pack)(matrix, packed);
}

void updateActivations(const Dictionary& dictionary, const float* V, float* H, const float* scale) {
    HWY_DYNAMIC_DISPATCH(updateActivations)(dictionary, V, H, scale);
}

float accumulateSums(const PackedMatrix& W, const float* V, const float* H, float* sums, const float* nextH) {
    return HWY_DYNAMIC_DISPATCH(accumulateSums)(W, V, H, sums, nextH);
}

void multiply(const PackedMatrix& A, const float* tile, float* product) {
    HWY_DYNAMIC_DISPATCH(multiply)(A, tile, product);
}

void multiplyAdd(const PackedMatrix& A, const float* tile, Addends addends, float* product) {
    HWY_DYNAMIC_DISPATCH(multiplyAdd)(A, tile, addends, product);
}

void accumulateOuterProduct(Tile left, Tile right, bool bfloat16, float* sums) {
    HWY_DYNAMIC_DISPATCH(accumulateOuterProduct)(left, right, bfloat16, sums);
}

} // namespace sunder::kernels
#endif
