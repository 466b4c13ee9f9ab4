#include "core/nmf/kernels/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nmf/kernels/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "core/nmf/kernels/vectors-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {

void gatherFrames(const float* const* columns, Size rows, float* tile) {
    const Size vectorizedRows = rows - rows % lanes;
    for (Size frame = 0; frame < tileFrames; frame += lanes) {
        for (Size row = 0; row < vectorizedRows; row += lanes) {
            Vec square[lanes];
            SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                square[i] = hn::LoadU(floats, columns[frame + i] + row);
            }
            transpose(square);
            SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                hn::Store(square[i], floats, tile + (row + i) * tileFrames + frame);
            }
        }
    }
    for (Size row = vectorizedRows; row < rows; ++row) {
        for (Size frame = 0; frame < tileFrames; ++frame) {
            tile[row * tileFrames + frame] = columns[frame][row];
        }
    }
}

void scatterFrames(Tile tile, Size frames, float* columns) {
    const Size vectorizedRows = tile.rows - tile.rows % lanes;
    const Size vectorizedFrames = frames - frames % lanes;
    for (Size frame = 0; frame < vectorizedFrames; frame += lanes) {
        for (Size row = 0; row < vectorizedRows; row += lanes) {
            Vec square[lanes];
            SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                square[i] = hn::Load(floats, tile.values + (row + i) * tileFrames + frame);
            }
            transpose(square);
            SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
                hn::StoreU(square[i], floats, columns + (frame + i) * tile.rows + row);
            }
        }
    }
    for (Size frame = 0; frame < frames; ++frame) {
        for (Size row = frame < vectorizedFrames ? vectorizedRows : 0; row < tile.rows; ++row) {
            columns[frame * tile.rows + row] = tile.values[row * tileFrames + frame];
        }
    }
}

void addArrays(const float* values, Size count, float* sums) {
    for (Size i = 0; i < count; i += lanes) {
        hn::StoreU(hn::Add(hn::LoadU(floats, sums + i), hn::LoadU(floats, values + i)), floats, sums + i);
    }
}

void computeLogarithms(const float* values, Size count, float* result) {
    for (Size i = 0; i < count; i += lanes) {
        hn::StoreU(computeLogarithm(hn::LoadU(floats, values + i)), floats, result + i);
    }
}

void computeExponentials(const float* values, Size count, float* result) {
    for (Size i = 0; i < count; i += lanes) {
        hn::StoreU(hn::Exp(floats, hn::LoadU(floats, values + i)), floats, result + i);
    }
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sunder::kernels {

HWY_EXPORT(gatherFrames);
HWY_EXPORT(scatterFrames);
HWY_EXPORT(addArrays);
HWY_EXPORT(computeLogarithms);
HWY_EXPORT(computeExponentials);

void gatherFrames(const float* const* columns, Size rows, float* tile) {
    HWY_DYNAMIC_DISPATCH(gatherFrames)(columns, rows, tile);
}

void scatterFrames(Tile tile, Size frames, float* columns) {
    HWY_DYNAMIC_DISPATCH(scatterFrames)(tile, frames, columns);
}

void addArrays(const float* values, Size count, float* sums) {
    HWY_DYNAMIC_DISPATCH(addArrays)(values, count, sums);
}

void computeLogarithms(const float* values, Size count, float* result) {
    HWY_DYNAMIC_DISPATCH(computeLogarithms)(values, count, result);
}

void computeExponentials(const float* values, Size count, float* result) {
    HWY_DYNAMIC_DISPATCH(computeExponentials)(values, count, result);
}

} // namespace sunder::kernels
#endif
