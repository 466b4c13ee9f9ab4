#include "core/methods/common/noise_tracker.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

constexpr double trackerInitializationSeconds = 0.08;

/// Below the square of any float, so that it has no effect on a bin that is not zero.
constexpr double minNoisePower = 1e-100;

/// 15 dB: the a priori SNR of a bin in which speech is present.
constexpr double presentSpeechSnr = 31.622776601683793;

/// Where the smoothed probability exceeds this value, the probability is limited to it. Otherwise the estimate would
/// never follow a sudden increase of the noise.
constexpr float stagnationLimit = 0.99F;

} // namespace

double rescaleSmoothingFactor(double factor, double hopSeconds) {
    return std::pow(factor, hopSeconds / 0.016);
}

NoiseTracker::NoiseTracker(const Eigen::Ref<const Matrix>& V, double hopSeconds)
    : noiseSmoothing_(rescaleSmoothingFactor(0.8, hopSeconds)),
      presenceSmoothing_(static_cast<float>(rescaleSmoothingFactor(0.9, hopSeconds))),
      noisePower_(Eigen::ArrayXd::Constant(V.rows(), minNoisePower)),
      smoothedPresence_(Eigen::ArrayXf::Constant(V.rows(), 0.5F)) {
    const Index frameCount = std::clamp<Index>(std::lround(trackerInitializationSeconds / hopSeconds), 1, V.cols());
    for (Index frame = 0; frame < frameCount; ++frame) {
        noisePower_ += V.col(frame).cast<double>().array().square() / static_cast<double>(frameCount);
    }
}

const Eigen::ArrayXd& NoiseTracker::update(const Eigen::ArrayXd& power) {
    // The exponent is limited where the probability is 1 in float32, which avoids denormal values.
    presence_ = (power / noisePower_ * (presentSpeechSnr / (1 + presentSpeechSnr))).min(40.0).cast<float>();
    presence_ = (1 + static_cast<float>(1 + presentSpeechSnr) * (-presence_).exp()).inverse();
    smoothedPresence_ = presenceSmoothing_ * smoothedPresence_ + (1 - presenceSmoothing_) * presence_;
    presence_ = (smoothedPresence_ > stagnationLimit).select(presence_.min(stagnationLimit), presence_);
    noisePower_ += (1 - noiseSmoothing_) * (1 - presence_).cast<double>() * (power - noisePower_);
    noisePower_ = noisePower_.max(minNoisePower);
    return noisePower_;
}

} // namespace sunder
