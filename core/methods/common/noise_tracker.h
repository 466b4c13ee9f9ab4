#pragma once

#include "core/base/matrix.h"

namespace sunder {

/// Converts a smoothing factor for the papers' hop of 16 ms to the factor with the same time constant at `hopSeconds`.
double rescaleSmoothingFactor(double factor, double hopSeconds);

/// Tracks the noise power of each bin through the speech presence probability (Gerkmann and Hendriks 2012).
class NoiseTracker {
public:
    /// The initial estimate is the mean power of the first 80 ms of `V`, which holds magnitudes.
    NoiseTracker(const Eigen::Ref<const Matrix>& V, double hopSeconds);

    /// Takes the power of the next frame, and returns its noise power, which is positive.
    const Eigen::ArrayXd& update(const Eigen::ArrayXd& power);

private:
    double noiseSmoothing_;
    float presenceSmoothing_;
    Eigen::ArrayXd noisePower_; ///< a double holds the square of any float
    Eigen::ArrayXf presence_;
    Eigen::ArrayXf smoothedPresence_;
};

} // namespace sunder
