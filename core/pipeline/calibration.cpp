#include "core/pipeline/calibration.h"

#include "core/dataset/training_frames.h"
#include "core/model/arrays.h"
#include "core/model/protection.h"
#include "core/nmf/factorization.h"
#include "core/nmf/tiles.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace sunder {
namespace {

// Chosen on validation audio.
constexpr double maxSpeechLoss = 0.005; ///< as a fraction of the probe frames' power
constexpr float minSpeechHz = 60;
constexpr float rumbleWeight = 0.5F;
constexpr double maxPitchRatio = 1.5;
constexpr double activationQuantile = 0.99;

/// A spectrum with its frequency axis scaled by `ratio`, which is at least 1.
Vector shiftPitch(const Eigen::Ref<const Vector>& spectrum, double ratio) {
    Vector shifted(spectrum.size());
    for (Index bin = 0; bin < spectrum.size(); ++bin) {
        const double position = static_cast<double>(bin) / ratio;
        const Index lowerBin = std::min(static_cast<Index>(position), spectrum.size() - 2);
        shifted[bin] = std::lerp(spectrum[lowerBin], spectrum[lowerBin + 1],
                                 static_cast<float>(position - static_cast<double>(lowerBin)));
    }
    return shifted;
}

/// Pitch-shifted frames of unit power, drawn in proportion to their power, so that a mean over them weights frames as
/// SI-SDR does.
Matrix makeProbeFrames(const Model& model, const Clips& speech, const TrainingConfig& config,
                       const VoiceAugmentation& augmentation, const TaskContext& taskContext) {
    const Index frameCount = std::clamp<Index>(countTrainingFrames(speech, config, augmentation) / 4, 128, 512);
    const Matrix candidates = sampleMagnitudeFrames(speech, config.stft.windowSamples, 4 * frameCount, taskContext);
    Eigen::VectorXd cumulativePower = candidates.cast<double>().colwise().squaredNorm();
    std::partial_sum(cumulativePower.begin(), cumulativePower.end(), cumulativePower.begin());
    Matrix frames(candidates.rows(), frameCount);
    for (Index i = 0; i < frameCount; ++i) {
        const double power = (static_cast<double>(i) + 0.5) / static_cast<double>(frameCount) *
                             cumulativePower[cumulativePower.size() - 1];
        // Multiples of the golden ratio spread the pitch ratios evenly over each passage.
        const double exponent = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
        frames.col(i) =
            shiftPitch(candidates.col(std::ranges::lower_bound(cumulativePower, power) - cumulativePower.begin()),
                       std::pow(maxPitchRatio, exponent));
    }
    // Clean recordings often hold some rumble. Protecting all of it would disable the bases of a noise that rumbles.
    frames.topRows(findBinRange({0, minSpeechHz}, config.stft).end) *= rumbleWeight;
    frames = cropToCoveredBand(std::move(frames), model);
    for (auto frame : frames.colwise()) {
        frame.stableNormalize();
    }
    return frames;
}

class Calibration {
public:
    Calibration(const Model& model, const Clips& speech, const TrainingConfig& config,
                const VoiceAugmentation& augmentation, const TaskContext& taskContext)
        : taskContext_(taskContext), layout_(model.getBasisLayout()),
          options_{
              .sparsity = config.options.sparsity, .seed = config.options.seed, .precision = config.options.precision},
          W_(cropToCoveredBand(concatenateDictionaries(model), model)),
          V_(makeProbeFrames(model, speech, config, augmentation, taskContext)) {}

    [[nodiscard]] RowVector findPenalties() const {
        // A basis that the covered band crops is penalized as if it had unit norm again.
        RowVector penalties = static_cast<float>(options_.sparsity) * W_.colwise().norm();
        const auto isSafe = [&](const RowVector& candidate) { return measureSpeechLoss(candidate) <= maxSpeechLoss; };
        if (isSafe(penalties)) {
            return penalties;
        }
        // Bisect between those penalties and the thresholds, geometrically. The 1 allows for a sparsity of 0.
        const Eigen::ArrayXf logLow = penalties.tail(layout_.noiseRank).array().log1p();
        const Eigen::ArrayXf logHigh = computeActivationThresholds(penalties).log1p().max(logLow);
        const auto interpolate = [&](float weight) {
            penalties.tail(layout_.noiseRank) = (logLow + weight * (logHigh - logLow)).expm1();
            return penalties;
        };
        float safeWeight = 1;
        for (const float step : {0.5F, 0.25F, 0.125F}) {
            safeWeight -= isSafe(interpolate(safeWeight - step)) ? step : 0;
        }
        return interpolate(safeWeight);
    }

private:
    [[nodiscard]] Matrix inferProbeActivations(const Matrix& W, const RowVector& penalties) const {
        InferenceOptions options = options_;
        options.basisPenalties.assign_range(penalties);
        return inferActivations(V_, W, options, 0, taskContext_);
    }

    /// The mean fraction of a probe frame's power that the mask removes.
    [[nodiscard]] double measureSpeechLoss(const RowVector& penalties) const {
        const Matrix H = inferProbeActivations(W_, penalties);
        const Matrix noiseMask = computeWienerMask(
            reconstructSpectrogram(W_.rightCols(layout_.noiseRank), H.bottomRows(layout_.noiseRank), taskContext_),
            reconstructSpectrogram(W_.leftCols(layout_.speechRank), H.topRows(layout_.speechRank), taskContext_), 2);
        return V_.cwiseProduct(noiseMask).squaredNorm() / static_cast<double>(V_.cols());
    }

    /// For each noise basis w, the penalty that keeps it inactive in nearly all probe frames. With the speech bases
    /// fitted, update (1) lets w's activation grow only where w' (V / WH - 1) exceeds its penalty.
    [[nodiscard]] Eigen::ArrayXf computeActivationThresholds(const RowVector& penalties) const {
        constexpr float maxRatio = 1000; // for bins in which the speech bases are close to zero
        const Matrix speechBases = W_.leftCols(layout_.speechRank);
        const Matrix WH = reconstructSpectrogram(
            speechBases, inferProbeActivations(speechBases, penalties.head(layout_.speechRank)), taskContext_);
        const Matrix excess = (V_.array() / WH.array().max(kernels::factorEpsilon)).min(maxRatio) - 1;
        RowMatrix gradients = reconstructSpectrogram(W_.rightCols(layout_.noiseRank).transpose(), excess, taskContext_);
        const auto index = static_cast<Index>(activationQuantile * static_cast<double>(V_.cols()));
        for (auto row : gradients.rowwise()) {
            std::nth_element(row.begin(), row.begin() + index, row.end());
        }
        return gradients.col(index).array().max(0);
    }

    const TaskContext& taskContext_;
    BasisLayout layout_;
    InferenceOptions options_; ///< with the default iterations, since training cannot depend on a separation setting
    Matrix W_;
    Matrix V_;
};

} // namespace

Eigen::RowVectorXf calibrateBasisPenalties(const Model& model, const Clips& speech, const TrainingConfig& config,
                                           const VoiceAugmentation& augmentation, const TaskContext& taskContext) {
    return Calibration(model, speech, config, augmentation, taskContext).findPenalties();
}

} // namespace sunder
