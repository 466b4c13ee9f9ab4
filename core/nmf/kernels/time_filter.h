#pragma once

#include "core/nmf/kernels/kernels.h"

#include <array>

// A filter along time for each row of a sequence of tiles, followed by max(0, x).
namespace sunder::kernels {

inline constexpr Size filterTapCount = 5;

/// The number of coefficients of one channel: its taps, then its bias.
inline constexpr Size filterCoefficientCount = filterTapCount + 1;

struct TimeFilter {
    const float* coefficients; ///< row-major, channelCount x filterCoefficientCount
    Size channelCount;         ///< row r of a tile belongs to channel r % channelCount
    Size rows;
    Size dilation;       ///< the frames between taps; the outer taps must lie within tileFrames of the center
    bool rectifiesInput; ///< whether max(0, x) also precedes the filter
};

/// The tiles before, at and after one position. A tile outside the sequence is null, and counts as zero.
using TileNeighborhood = std::array<const float*, 3>;

/// Writes the output for the middle tile. Each frame of `input` is first multiplied by its value in `frameWeights`.
void applyTimeFilter(const TimeFilter& filter, const TileNeighborhood& input, const TileNeighborhood& frameWeights,
                     float* output);

/// The operands of backpropagateTimeFilter(). Single pointers refer to the middle tile.
struct TimeFilterGradients {
    const float* input;
    const float* frameWeights;
    TileNeighborhood output;
    TileNeighborhood outputGradient;
    float* inputGradient;

    /// maxLaneCount partial sums for each coefficient, in the order of TimeFilter::coefficients.
    float* coefficientGradients;
};

/// Adds to `inputGradient` and `coefficientGradients`.
void backpropagateTimeFilter(const TimeFilter& filter, const TimeFilterGradients& gradients);

} // namespace sunder::kernels
