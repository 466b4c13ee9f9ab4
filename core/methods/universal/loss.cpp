#include "core/methods/universal/loss.h"

#include "core/methods/universal/bands.h"
#include "core/methods/universal/perceptual_loss.h"
#include "core/nmf/kernels/elementwise.h"

#include <numbers>

namespace sunder::universal {
namespace {

using BandArray = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

BandArray computeLog(BandArray values) {
    kernels::computeLogarithms(values.data(), values.size(), values.data());
    return values;
}

BandArray computeExp(BandArray values) {
    kernels::computeExponentials(values.data(), values.size(), values.data());
    return values;
}

/// A term of the loss, and its derivative with respect to the logarithm of the mask.
struct LossTerm {
    double value;
    BandArray gradient;
};

/// The mean squared error of spectra whose magnitudes are compressed by a power (Braun and Tashev 2021).
LossTerm computeCompressedError(const BandArray& G, const Targets& targets) {
    constexpr float compression = 0.3F;
    constexpr float complexFraction = 0.3F;
    constexpr float powerFloor = 1e-10F;
    const auto widths = Eigen::ArrayXf::NullaryExpr(bandCount, [](Index band) {
                            return static_cast<float>(getBandWidth(band));
                        }).eval();
    const auto computeBinMeans = [&](const RowMatrix& sums) { return sums.array().colwise() / widths; };
    const BandArray logP = computeLog(computeBinMeans(targets.mixturePower) + powerFloor);
    const BandArray logR = computeLog(computeBinMeans(targets.speechPower) + powerFloor);
    const BandArray estimate = computeExp(compression * (computeLog(G) + 0.5F * logP));
    const BandArray target = computeExp(0.5F * compression * logR);
    const BandArray phaseError =
        complexFraction * target * (1 - computeBinMeans(targets.crossPower) * computeExp(-0.5F * (logP + logR)));
    const Eigen::ArrayXf weights = widths / (binCount * G.cols());
    return {(((estimate - target).square() + 2 * estimate * phaseError).rowwise().sum() * weights).sum(),
            ((estimate - target + phaseError) * estimate).colwise() * (2 * compression * weights).eval()};
}

/// The decimal logarithm of the mean squared error, which is SDR apart from a scale and an offset.
LossTerm computePlainError(const BandArray& G, const Targets& targets) {
    const auto P = targets.mixturePower.array();
    const auto Q = targets.crossPower.array();
    const double errorFloor = 1e-4 * static_cast<double>(binCount * G.cols());
    const double error = ((G * P - 2 * Q) * G + targets.speechPower.array()).rowwise().sum().sum() + errorFloor;
    return {std::log10(1e-4 * error / errorFloor),
            static_cast<float>(2 / (std::numbers::ln10 * error)) * (G * P - Q) * G};
}

LossTerm computePerceptualError(const BandArray& G, const Targets& targets) {
    const RowMatrix power = G.square() * targets.mixturePower.array();
    const PerceptualLoss loss = computePerceptualLoss(power, targets.speechPower);
    return {loss.value, 2 * loss.gradient.cwiseProduct(power)};
}

} // namespace

double computeLoss(const learning::Tape& tape, learning::Sequence& logits, const Targets& targets,
                   const LossWeights& weights) {
    BandArray G(bandCount, targets.mixturePower.cols());
    tape.forEachTile(
        [&](Index tile) { G.middleCols<tileFrames>(tile * tileFrames) = (-logits.getTile(tile)).min(60).max(-60); });
    G = (1 + computeExp(std::move(G))).inverse();

    const LossTerm compressed = computeCompressedError(G, targets);
    const LossTerm plain = computePlainError(G, targets);
    const LossTerm perceptual = computePerceptualError(G, targets);
    if (tape.isRecording()) {
        const BandArray gradient =
            (1 - G) * (weights.compressed * compressed.gradient + weights.plain * plain.gradient +
                       weights.perceptual * perceptual.gradient);
        tape.forEachTile(
            [&](Index tile) { logits.getGradient(tile) = gradient.middleCols<tileFrames>(tile * tileFrames); });
    }
    return weights.compressed * compressed.value + weights.plain * plain.value + weights.perceptual * perceptual.value;
}

} // namespace sunder::universal
