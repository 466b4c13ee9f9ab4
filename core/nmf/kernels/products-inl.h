// The matrix product that all kernels use. Highway includes this file once for each instruction set.
#if defined(SUNDER_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUNDER_PRODUCTS_INL_H
#undef SUNDER_PRODUCTS_INL_H
#else
#define SUNDER_PRODUCTS_INL_H
#endif

#include "core/nmf/kernels/vectors-inl.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {

// A block's accumulators use all registers except those for one row of the right operand and one broadcast of the left.
inline constexpr int blockRows = 6;
inline constexpr int blockVectors = lanes == maxLaneCount ? 4 : 2;

struct Float32 {
    static constexpr Size valuesPerWord = 1;

    static HWY_INLINE Vec multiplyAdd(Vec a, Vec b, Vec sum) { return hn::MulAdd(a, b, sum); }
    static HWY_INLINE Vec divide(Vec a, Vec b) { return hn::Div(a, b); }

    /// Stores one vector each of rows 2i and 2i + 1 of a right operand. `row` and `frame` are the coordinates of `even`
    /// in a float32 tile.
    static HWY_INLINE void storeRows(Vec even, Vec odd, float* tile, Size row, Size frame) {
        hn::Store(even, floats, tile + row * tileFrames + frame);
        hn::Store(odd, floats, tile + (row + 1) * tileFrames + frame);
    }

    /// Stores two adjacent vectors of a row, for a product that sums over frames.
    static HWY_INLINE void storeFrames(Vec first, Vec second, float* tile, Size row, Size frame) {
        hn::Store(first, floats, tile + row * tileFrames + frame);
        hn::Store(second, floats, tile + row * tileFrames + frame + lanes);
    }

    /// Loads vector `index` of `row`, packed as storeFrames() packs it.
    static HWY_INLINE Vec loadFrames(const float* row, Size index) { return hn::Load(floats, row + index * lanes); }
};

#if HWY_TARGET == HWY_AVX3
/// Uses inline assembly because Highway never emits these instructions, and their intrinsics cannot be inlined into its
/// functions.
struct Bfloat16 {
    static constexpr Size valuesPerWord = 2;

    static HWY_INLINE Vec multiplyAdd(Vec a, Vec b, Vec sum) {
        asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
        return sum;
    }

    /// The approximate reciprocal has 14 significant bits, and the quotient is then rounded to 8.
    static HWY_INLINE Vec divide(Vec a, Vec b) { return hn::Mul(a, hn::ApproximateReciprocal(b)); }

    static HWY_INLINE Vec packBfloat16(Vec first, Vec second) {
        Vec words;
        asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(words.raw) : "v"(first.raw), "v"(second.raw));
        return words;
    }

    static HWY_INLINE void storeRows(Vec even, Vec odd, float* tile, Size row, Size frame) {
        const __m512i interleave = _mm512_set_epi16(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8, 23, 7,
                                                    22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
        _mm512_store_si512(tile + row * (tileFrames / 2) + frame,
                           _mm512_permutexvar_epi16(interleave, _mm512_castps_si512(packBfloat16(even, odd).raw)));
    }

    static HWY_INLINE void storeFrames(Vec first, Vec second, float* tile, Size row, Size frame) {
        hn::Store(packBfloat16(first, second), floats, tile + row * (tileFrames / 2) + frame / 2);
    }

    static HWY_INLINE Vec loadFrames(const float* row, Size index) {
        return packBfloat16(hn::Load(floats, row + 2 * index * lanes), hn::Load(floats, row + (2 * index + 1) * lanes));
    }
};
#else
using Bfloat16 = Float32;
#endif

/// Calls `work` with a Bfloat16 or a Float32 tag.
HWY_INLINE auto dispatchFormat(bool bfloat16, const auto& work) {
    // NOLINTNEXTLINE(bugprone-branch-clone): Bfloat16 is an alias of Float32 on targets without bfloat16
    return bfloat16 ? work(Bfloat16()) : work(Float32());
}

/// The operands of left (rows x depth) times right (depth x columns), both in 32-bit words. `rows` is even.
struct Product {
    const float* left;
    Size leftStride;
    const float* right; ///< its row stride is tileFrames
    Size rows;
    Size depth;
    float initialValue; ///< added to every element
    /// Prefetched evenly over the product, because the CPU drops bursts of prefetches.
    std::span<const float> prefetchRange;
};

/// Broadcasts `value` and prevents GCC from hoisting the broadcast out of the loop over blocks. A hoisted constant
/// occupies an accumulator's register, which halves the speed with the 16 registers of AVX2.
HWY_INLINE Vec broadcastUnhoisted(float value) {
    auto bits = std::bit_cast<std::int32_t>(value);
    asm volatile("" : "+r"(bits));
    return hn::BitCast(floats, hn::Set(hn::RebindToSigned<Floats>(), bits));
}

/// A completed block of a product, held in registers.
template <int Rows, int Vectors>
struct Block {
    static constexpr int rows = Rows;
    static constexpr int vectors = Vectors;
    Size row;
    Size column;
    Vec values[Rows][Vectors];
};

/// Iterates over Product::prefetchRange. The address is an integer because rounding advances it slightly past the end.
struct Prefetcher {
    std::uintptr_t address;
    std::uintptr_t step;

    HWY_INLINE void prefetchNext() {
        __builtin_prefetch(std::bit_cast<const void*>(address), 0, 2);
        address += step;
    }
};

template <class Format, int Rows, int Vectors>
HWY_INLINE void multiplyBlock(const Product& product, Size row, Size column, Prefetcher& prefetcher,
                              const auto& finish) {
    Block<Rows, Vectors> block;
    block.row = row;
    block.column = column;
    const Vec initialValue = broadcastUnhoisted(product.initialValue);
    SUNDER_UNROLL for (int i = 0; i < Rows * Vectors; ++i) {
        block.values[i / Vectors][i % Vectors] = initialValue;
    }
    const float* left = product.left + row * product.leftStride;
    const float* right = product.right + column;
    for (Size word = 0; word < product.depth; ++word, right += tileFrames) {
        prefetcher.prefetchNext();
        Vec b[Vectors];
        SUNDER_UNROLL for (int j = 0; j < Vectors; ++j) {
            b[j] = hn::Load(floats, right + j * lanes);
        }
        SUNDER_UNROLL for (int i = 0; i < Rows; ++i) {
            const Vec a = hn::Set(floats, left[i * product.leftStride + word]);
            SUNDER_UNROLL for (int j = 0; j < Vectors; ++j) {
                block.values[i][j] = Format::multiplyAdd(a, b[j], block.values[i][j]);
            }
        }
    }
    finish(block);
}

/// Passes each block of columns `first` to `last` to `finish`, which applies the element-wise operations before
/// storing.
template <class Format, int Vectors = blockVectors>
HWY_INLINE void forEachBlock(const Product& product, Size first, Size last, const auto& finish) {
    const Size iterationCount =
        (product.rows + blockRows - 1) / blockRows * (last - first) / (Vectors * lanes) * product.depth;
    Prefetcher prefetcher{
        std::bit_cast<std::uintptr_t>(product.prefetchRange.empty() ? product.left : product.prefetchRange.data()),
        (product.prefetchRange.size_bytes() + iterationCount - 1) / std::max<Size>(iterationCount, 1)};
    for (Size row = 0; row < product.rows;) {
        // Eight remaining rows are split 4 + 4, because a two-row block has too few accumulators to hide the FMA
        // latency.
        const Size remainingRows = product.rows - row;
        const Size rows = remainingRows >= blockRows && remainingRows != 8 ? blockRows : (remainingRows >= 4 ? 4 : 2);
        for (Size column = first; column < last; column += Vectors * lanes) {
            if (rows == blockRows) {
                multiplyBlock<Format, blockRows, Vectors>(product, row, column, prefetcher, finish);
            } else if (rows == 4) {
                multiplyBlock<Format, 4, Vectors>(product, row, column, prefetcher, finish);
            } else {
                multiplyBlock<Format, 2, Vectors>(product, row, column, prefetcher, finish);
            }
        }
        row += rows;
    }
}

/// Like forEachBlock(), for a column range of any integer number of vectors.
template <class Format, int Vectors = blockVectors>
HWY_INLINE void forEachRaggedBlock(const Product& product, Size first, Size last, const auto& finish) {
    const Size fullBlocksEnd = last - (last - first) % (Vectors * lanes);
    if (fullBlocksEnd > first) {
        forEachBlock<Format, Vectors>(product, first, fullBlocksEnd, finish);
    }
    if constexpr (Vectors > 1) {
        forEachRaggedBlock<Format, Vectors - 1>(product, fullBlocksEnd, last, finish);
    }
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
