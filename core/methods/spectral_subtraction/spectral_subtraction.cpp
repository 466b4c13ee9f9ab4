#include "core/methods/spectral_subtraction/spectral_subtraction.h"

#include "core/methods/common/classical_method.h"
#include "core/model/mask_estimator.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

/// The speech power is max(power - alpha * noise, floor * noise). The factor alpha is `over_subtraction` at a frame SNR
/// of 0 dB, and is linear in that SNR from -5 dB to 20 dB, where it is 1.
std::unique_ptr<MaskEstimator> makeSubtractionEstimator(const Model& model, const SeparationConfig& config) {
    const double overSubtraction = config.parameters.at("over_subtraction");
    const auto floor = static_cast<float>(std::pow(10, config.parameters.at("spectral_floor") / 10));
    return makeClassicalEstimator(model, [=](const TrackedFrame& frame, Eigen::ArrayXf& mask) {
        const auto alpha =
            static_cast<float>(std::lerp(overSubtraction, 1.0, std::clamp(frame.snrDb, -5.0, 20.0) / 20));
        mask = ((frame.posteriorSnr - alpha).max(floor) / frame.posteriorSnr).sqrt();
    });
}

} // namespace

MethodDescriptor describeSpectralSubtraction() {
    return completeUntrainedMethod(
        {.method = Method::SpectralSubtraction,
         .key = "spectral_subtraction",
         .label = "Spectral subtraction",
         .summary = "Subtracts the noise power from each bin. It tracks steady noise, and needs no training.",
         .parameterKeys = {"over_subtraction", "spectral_floor"},
         .tuningAxes = {{"over_subtraction", {1, 2, 3, 4, 6, 8, 12}}, {"spectral_floor", {-40, -20, -15, -10, -5}}},
         .makeEstimator = makeSubtractionEstimator});
}

} // namespace sunder
