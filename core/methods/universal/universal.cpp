#include "core/methods/universal/universal.h"

#include "core/methods/universal/adaptation.h"
#include "core/methods/universal/dimensions.h"
#include "core/methods/universal/universal_model.h"

namespace sunder {
namespace {

AdaptingTrainer makeUniversalTrainer() {
    return {.stepCountKey = "adaptation_steps",
            .validationFraction = 0.2,
            .relativeCostPerStep = 0.1,
            .estimateBytes = universal::estimateAdaptationBytes,
            .adapt = universal::adaptModel};
}

BasisLayout makeUniversalBasisLayout(const Settings& /*settings*/) {
    return {universal::speechRank, universal::fixedNoiseRank + universal::adaptiveRank};
}

} // namespace

MethodDescriptor describeUniversal() {
    return {.method = Method::Universal,
            .key = "universal",
            .label = "Universal (beyond the paper)",
            .summary = "A built-in model that needs no training audio. It adapts to a noise sample if there is one.",
            .windowSeconds = static_cast<double>(universal::windowSamples) / universal::rateHz,
            .parameterKeys = {"method", "adaptation_steps", "seed", "gain_exponent", "snr"},
            // The exponent trades residual noise against distortion, and its whole axis shares one adaptation.
            .fallbackAxis = {"gain_exponent", {1, 1.5, 2, 2.5, 3, 4}},
            .fixedValues = {{"rate", universal::rateHz},
                            {"window", universal::windowSamples},
                            {"rank", static_cast<double>(universal::speechRank)}},
            .trainer = makeUniversalTrainer(),
            .makeBasisLayout = makeUniversalBasisLayout,
            .adaptiveNoiseRank = universal::adaptiveRank,
            .validateArrays = validateUniversalArrays,
            .makeEstimator = makeUniversalEstimator};
}

Settings makeUniversalSettings() {
    return applyFixedValues({.method = Method::Universal});
}

} // namespace sunder
