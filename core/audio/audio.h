#pragma once

#include "core/base/matrix.h"
#include "core/base/time_range.h"

namespace sunder {

/// Decoded audio, with one column of samples for each channel and full scale at 1.
struct Audio {
    int rateHz = 0;
    Matrix samples;

    [[nodiscard]] Index length() const { return samples.rows(); }
    [[nodiscard]] int channelCount() const { return static_cast<int>(samples.cols()); }
    [[nodiscard]] double seconds() const { return static_cast<double>(length()) / rateHz; }
};

} // namespace sunder
