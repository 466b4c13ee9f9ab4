#include "core/nmf/kernels/time_filter.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nmf/kernels/time_filter.cpp"
#include <hwy/foreach_target.h>

#include "core/nmf/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {
namespace {

/// An unaligned load stalls if it spans stores that are still in flight, so several rows are staged before any is read.
constexpr Size stagedRowCount = 8;

/// Stages `load(tile, offset, frame)` for the frames of each row that the taps reach, so that they are contiguous. Then
/// calls `visit(row, coefficientOffset, frames)`, where `frames` points to the row's first frame in the middle tile.
HWY_INLINE void forEachStagedRow(const TimeFilter& filter, const TileNeighborhood& tiles, const auto& load,
                                 const auto& visit) {
    HWY_ALIGN float staged[stagedRowCount][3 * tileFrames] = {};
    const Size reach = roundUp(filterTapCount / 2 * filter.dilation, lanes);
    const Size rows = filter.rows;
    const Size channelCount = filter.channelCount;
    Size channel = 0;
    for (Size firstRow = 0; firstRow < rows; firstRow += stagedRowCount) {
        const Size count = std::min(stagedRowCount, rows - firstRow);
        SUNDER_UNROLL for (Size tile = 0; tile < 3; ++tile) {
            const Size first = tile == 0 ? tileFrames - reach : 0;
            const Size end = tile == 2 ? reach : tileFrames;
            for (Size i = 0; tiles[tile] != nullptr && i < count; ++i) {
                for (Size frame = first; frame < end; frame += lanes) {
                    hn::Store(load(tile, (firstRow + i) * tileFrames + frame, frame), floats,
                              staged[i] + tile * tileFrames + frame);
                }
            }
        }
        for (Size i = 0; i < count; ++i) {
            visit(firstRow + i, channel * filterCoefficientCount, staged[i] + tileFrames);
            channel = channel + 1 < channelCount ? channel + 1 : 0;
        }
    }
}

HWY_INLINE Vec getInputFloor(const TimeFilter& filter) {
    return hn::Set(floats, filter.rectifiesInput ? 0 : hwy::LowestValue<float>());
}

} // namespace

// The arguments are copied, because vector stores may alias anything and would force their members to be reloaded.

void applyTimeFilter(const TimeFilter filter, const TileNeighborhood input, const TileNeighborhood frameWeights,
                     float* output) {
    const Vec inputFloor = getInputFloor(filter);
    const auto load = [=](Size tile, Size offset, Size frame) SUNDER_INLINE {
        return hn::Mul(hn::Max(hn::Load(floats, input[tile] + offset), inputFloor),
                       hn::LoadU(floats, frameWeights[tile] + frame));
    };
    forEachStagedRow(filter, input, load, [=](Size row, Size coefficientOffset, const float* frames) SUNDER_INLINE {
        Vec coefficients[filterCoefficientCount];
        SUNDER_UNROLL for (Size i = 0; i < filterCoefficientCount; ++i) {
            coefficients[i] = hn::Set(floats, filter.coefficients[coefficientOffset + i]);
        }
        for (Size frame = 0; frame < tileFrames; frame += lanes) {
            Vec sum = coefficients[filterTapCount];
            SUNDER_UNROLL for (Size tap = 0; tap < filterTapCount; ++tap) {
                const Size shift = (tap - filterTapCount / 2) * filter.dilation;
                sum = hn::MulAdd(coefficients[tap], hn::LoadU(floats, frames + frame + shift), sum);
            }
            hn::Store(hn::Max(sum, hn::Zero(floats)), floats, output + row * tileFrames + frame);
        }
    });
}

void backpropagateTimeFilter(const TimeFilter filter, const TimeFilterGradients gradients) {
    const Vec inputFloor = getInputFloor(filter);
    const auto load = [=](Size tile, Size offset, Size /*frame*/) SUNDER_INLINE {
        return hn::IfThenElseZero(hn::Gt(hn::Load(floats, gradients.output[tile] + offset), hn::Zero(floats)),
                                  hn::Load(floats, gradients.outputGradient[tile] + offset));
    };
    const auto visit = [=](Size row, Size coefficientOffset, const float* frames) SUNDER_INLINE {
        float* partialSums = gradients.coefficientGradients + coefficientOffset * maxLaneCount;
        Vec sums[filterCoefficientCount];
        SUNDER_UNROLL for (Size i = 0; i < filterCoefficientCount; ++i) {
            sums[i] = hn::LoadU(floats, partialSums + i * maxLaneCount);
        }
        for (Size frame = 0; frame < tileFrames; frame += lanes) {
            const Vec input = hn::Load(floats, gradients.input + row * tileFrames + frame);
            const Vec weight = hn::LoadU(floats, gradients.frameWeights + frame);
            const Vec filterInput = hn::Mul(hn::Max(input, inputFloor), weight);
            Vec sum = hn::Zero(floats);
            SUNDER_UNROLL for (Size tap = 0; tap < filterTapCount; ++tap) {
                const Vec gradient = hn::LoadU(floats, frames + frame - (tap - filterTapCount / 2) * filter.dilation);
                sum = hn::MulAdd(hn::Set(floats, filter.coefficients[coefficientOffset + tap]), gradient, sum);
                sums[tap] = hn::MulAdd(filterInput, gradient, sums[tap]);
            }
            sums[filterTapCount] = hn::Add(sums[filterTapCount], hn::Load(floats, frames + frame));
            float* result = gradients.inputGradient + row * tileFrames + frame;
            hn::Store(hn::MulAdd(hn::IfThenElseZero(hn::Gt(input, inputFloor), weight), sum, hn::Load(floats, result)),
                      floats, result);
        }
        SUNDER_UNROLL for (Size i = 0; i < filterCoefficientCount; ++i) {
            hn::StoreU(sums[i], floats, partialSums + i * maxLaneCount);
        }
    };
    forEachStagedRow(filter, gradients.output, load, visit);
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sunder::kernels {

HWY_EXPORT(applyTimeFilter);
HWY_EXPORT(backpropagateTimeFilter);

void applyTimeFilter(const TimeFilter& filter, const TileNeighborhood& input, const TileNeighborhood& frameWeights,
                     float* output) {
    HWY_DYNAMIC_DISPATCH(applyTimeFilter)(filter, input, frameWeights, output);
}

void backpropagateTimeFilter(const TimeFilter& filter, const TimeFilterGradients& gradients) {
    HWY_DYNAMIC_DISPATCH(backpropagateTimeFilter)(filter, gradients);
}

} // namespace sunder::kernels
#endif
