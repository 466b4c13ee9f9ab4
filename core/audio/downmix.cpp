#include "core/audio/downmix.h"

namespace sunder {

void PolarityDetector::addBlock(const Eigen::Ref<const Matrix>& block) {
    if (block.cols() == 1) {
        return;
    }
    for (Index a = 0; a < block.cols(); ++a) {
        for (Index b = 0; b <= a; ++b) {
            products_(a, b) += block.col(a).dot(block.col(b));
            products_(b, a) = products_(a, b);
        }
    }
}

Vector PolarityDetector::computeWeights() const {
    // Independent channels have a small correlation of either sign, and must give the unweighted mean.
    constexpr double maxInvertedCorrelation = -0.2;
    Index loudestChannel = 0;
    const double energy = products_.diagonal().maxCoeff(&loudestChannel);
    const Eigen::ArrayXd threshold = maxInvertedCorrelation * (energy * products_.diagonal().array()).sqrt();
    const Vector signs = 1 - 2 * (products_.col(loudestChannel).array() < threshold).cast<float>();
    return signs * signs[0] / static_cast<float>(signs.size());
}

Vector computeDownmixWeights(const Matrix& samples) {
    constexpr Index blockSamples = 1 << 15; // limits the rounding error of float sums
    PolarityDetector detector(static_cast<int>(samples.cols()));
    for (Index first = 0; first < samples.rows(); first += blockSamples) {
        detector.addBlock(samples.middleRows(first, std::min(blockSamples, samples.rows() - first)));
    }
    return detector.computeWeights();
}

} // namespace sunder
