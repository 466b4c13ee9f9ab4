#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <span>
#include <vector>

namespace sunder {

/// The indices of channels that share one mask, in ascending order.
using ChannelGroup = std::vector<int>;

/// Each channel's group.
using ChannelGrouping = std::vector<ChannelGroup>;

/// Decides, segment by segment, which channels carry the same speech. One talker in stereo is coherent between the
/// channels at any pan or delay, and different talkers are not. The mask weights the cross-spectra, so noise that the
/// channels share, or do not share, has little effect.
class ChannelGrouper {
public:
    /// The frames have `binCount` bins, from 0 Hz to half of `rateHz`.
    ChannelGrouper(int channelCount, Index binCount, int rateHz);

    /// Adds the next segment, which is `frameCount` columns from `firstColumn` on, and returns its grouping. `spectra`
    /// has a matrix for each channel, and `mask` is the one that all channels would share.
    ChannelGrouping addSegment(std::span<const ComplexMatrix> spectra, const Matrix& mask, Index firstColumn,
                               Index frameCount, const TaskContext& taskContext);

private:
    /// Between each pair of channels, in the lower triangle: from 0 to 1, and 0 with a silent channel.
    [[nodiscard]] Eigen::ArrayXXd computeCoherence() const;

    std::vector<Index> bins_;
    std::vector<Eigen::MatrixXcd> crossSpectra_; ///< for each of bins_, channels x channels, with exponential decay
    std::vector<int> labels_;                    ///< of the last segment; channels of one group have the same label
    bool isFirstSegment_ = true;
};

} // namespace sunder
