#include "core/methods/universal/perceptual_loss.h"

#include "core/methods/universal/bands.h"

#include <algorithm>

namespace sunder::universal {
namespace {

using RowArray = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using FrameArray = Eigen::Array<float, 1, Eigen::Dynamic>;

/// Each is half a Bark wide.
constexpr Index criticalBandCount = 42;

constexpr float loudnessExponent = 0.23F; ///< Zwicker's
constexpr float maskingFraction = 0.25F;  ///< of the lower loudness, below which a difference is inaudible
constexpr float maxFrameDisturbance = 45;
constexpr Index syllableFrames = 16;

struct HearingModel {
    HearingModel() {
        Eigen::Array<float, criticalBandCount, 2> centroidSums = decltype(centroidSums)::Zero();
        for (Index band = 0; band < bandCount; ++band) {
            const auto hz = static_cast<float>(bandEdges[band] + bandEdges[band + 1] - 1) / 2 * rateHz / windowSamples;
            const float bark = 13 * std::atan(0.00076F * hz) + 3.5F * std::atan(hz * hz / (7500 * 7500));
            criticalBands[band] = std::min(static_cast<Index>(bark / 21.3F * criticalBandCount), criticalBandCount - 1);
            gains[band] = 1 - 1 / (1 + std::pow(hz / 100, 4.0F));
            levelWeights[band] = hz > 350 && hz < 3250 ? 1 : 0;
            centroidSums.row(criticalBands[band]) += Eigen::Array<float, 1, 2>(hz, 1);
        }
        thresholds = 0.5F + 1e3F * (150 * centroidSums.col(1) / centroidSums.col(0).max(1)).min(5).pow(6);
    }

    [[nodiscard]] RowArray sumCriticalBands(const RowMatrix& power, float scale) const {
        RowArray sums = RowArray::Zero(criticalBandCount, power.cols());
        for (Index band = 0; band < bandCount; ++band) {
            sums.row(criticalBands[band]) += scale * gains[band] * power.row(band).array();
        }
        return sums;
    }

    std::array<Index, bandCount> criticalBands{};
    Vector gains{bandCount};        ///< a high-pass filter at 100 Hz
    Vector levelWeights{bandCount}; ///< select the range that defines the listening level
    Eigen::ArrayXf thresholds;      ///< of hearing, as powers
};

/// Returns the L2 mean over syllables of the L6 mean within each, and replaces `frames` by the derivatives.
float aggregateFrames(FrameArray& frames) {
    const FrameArray limited = (frames / maxFrameDisturbance).tanh();
    frames = maxFrameDisturbance * limited;
    auto syllables = frames.reshaped(syllableFrames, Eigen::AutoSize);
    const FrameArray sixthPowers = syllables.square().cube().colwise().mean() + 1e-6F;
    const FrameArray squares = sixthPowers.pow(1.0F / 3);
    const float value = std::sqrt(squares.mean());
    syllables = (syllables.square().square() * syllables).rowwise() * (squares / sixthPowers);
    frames *= (1 - limited.square()) / (value * static_cast<float>(frames.size()));
    return value;
}

} // namespace

PerceptualLoss computePerceptualLoss(const RowMatrix& estimatePower, const RowMatrix& speechPower) {
    static const HearingModel hearing;
    const Index frameCount = speechPower.cols();
    const float scale = 1.5e9F / ((hearing.levelWeights.transpose() * speechPower).mean() + 1e-2F);
    const RowArray estimate = hearing.sumCriticalBands(estimatePower, scale);
    const RowArray speech = hearing.sumCriticalBands(speechPower, scale);
    const auto computeLoudness = [](const RowArray& power) {
        return RowArray(0.1866F * (loudnessExponent * (power.colwise() + hearing.thresholds).log()).exp());
    };
    const RowArray estimateLoudness = computeLoudness(estimate);
    const RowArray speechLoudness = computeLoudness(speech);
    const RowArray excess = (estimateLoudness - (1 + maskingFraction) * speechLoudness).max(0);
    const RowArray deficit = (speechLoudness - (1 + maskingFraction) * estimateLoudness).max(0);

    // Added sound disturbs more than missing sound: it counts again, from twice the speech's power on.
    const RowArray ratio = (estimate + 50) / (speech + 50);
    const RowArray asymmetry = (1.5F * (ratio - 2)).max(0).min(12);
    const FrameArray frameWeights = 21 * (1e-7F * speech.colwise().sum() + 0.01F).pow(-0.04F);
    const FrameArray norms = ((excess + deficit).square().colwise().mean() + 1e-6F).sqrt();
    FrameArray symmetric = frameWeights * norms;
    FrameArray asymmetric = frameWeights * (excess * asymmetry).colwise().mean();
    constexpr float symmetricWeight = 0.1F;
    constexpr float asymmetricWeight = 0.0309F;
    const double value = symmetricWeight * aggregateFrames(symmetric) + asymmetricWeight * aggregateFrames(asymmetric);

    symmetric *= symmetricWeight / criticalBandCount * frameWeights / norms;
    asymmetric *= asymmetricWeight / criticalBandCount * frameWeights;
    const RowArray gradientLoudness = (excess - (1 + maskingFraction) * deficit).rowwise() * symmetric +
                                      (excess > 0).select(asymmetry, 0).rowwise() * asymmetric;
    const RowArray gradientEstimate =
        gradientLoudness * loudnessExponent * estimateLoudness / (estimate.colwise() + hearing.thresholds) +
        (asymmetry > 0 && asymmetry < 12).select(1.5F * excess / (speech + 50), 0).rowwise() * asymmetric;
    RowMatrix gradient(bandCount, frameCount);
    for (Index band = 0; band < bandCount; ++band) {
        gradient.row(band) = scale * hearing.gains[band] * gradientEstimate.row(hearing.criticalBands[band]);
    }
    return {value, std::move(gradient)};
}

} // namespace sunder::universal
