#pragma once

#include "core/methods/learning/tape.h"

namespace sunder::learning {

/// A linear map that is applied to a window of the input's rows at each of `positionCount` evenly spaced positions.
/// The window has as many rows as the matrix has columns. If windows overlap, the input's margins pad the outer ones.
struct Convolution {
    /// The matrix. The array `name`_bias, if it exists, has one row for all positions or one for each.
    std::string name;
    Index positionCount = 1;
    Index outputMarginRows = 0;
};

/// Returns the outputs of all positions in order, plus `addend` unless it is null.
SequencePtr applyConvolution(Tape& tape, const Convolution& convolution, const SequencePtr& input,
                             const SequencePtr& addend = nullptr);

/// A kernels::TimeFilter, whose coefficients are the array `name`.
struct TimeFilter {
    std::string name;
    Index dilation = 1;
    bool rectifiesInput = false;
    Index outputMarginRows = 0;
};

SequencePtr applyTimeFilter(Tape& tape, const TimeFilter& filter, const SequencePtr& input);

} // namespace sunder::learning
