#pragma once

#include "core/base/matrix.h"

namespace sunder {

/// Detects channels of opposite polarity, which would cancel in an unweighted mean.
class PolarityDetector {
public:
    explicit PolarityDetector(int channelCount) : products_(Eigen::MatrixXd::Zero(channelCount, channelCount)) {}

    /// `block` has a column for each channel.
    void addBlock(const Eigen::Ref<const Matrix>& block);

    /// Each channel's weight in the mono downmix: 1 / channelCount, negated if its polarity is opposite to the first's.
    [[nodiscard]] Vector computeWeights() const;

private:
    Eigen::MatrixXd products_;
};

/// PolarityDetector's weights for a whole recording.
Vector computeDownmixWeights(const Matrix& samples);

} // namespace sunder
