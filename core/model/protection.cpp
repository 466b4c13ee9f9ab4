#include "core/model/protection.h"

#include "core/base/error.h"
#include "core/model/arrays.h"
#include "core/nmf/suppression_limiter.h"

#include <algorithm>
#include <cmath>

namespace sunder {
namespace {

constexpr auto bandArrayName = "covered_band_hz";
constexpr auto penaltiesArrayName = "basis_penalties";

/// -18 dB, chosen on validation audio.
constexpr double limiterThreshold = 0.015;

const Matrix* findArray(const Model& model, const std::string& name) {
    const auto found = model.methodArrays.find(name);
    return model.settings.protection == Protection::On && found != model.methodArrays.end() ? &found->second : nullptr;
}

BinRange findCoveredBins(const Model& model) {
    const auto band = getCoveredBand(model);
    const StftConfig stft = makeStftConfig(model.settings);
    return band ? findBinRange(*band, stft) : BinRange{0, stft.getBinCount()};
}

class ProtectedEstimator : public MaskEstimator {
public:
    ProtectedEstimator(std::unique_ptr<MaskEstimator> inner, BinRange covered, bool appliesLimiter)
        : inner_(std::move(inner)), covered_(covered), appliesLimiter_(appliesLimiter) {}

    [[nodiscard]] int getContextFrameCount() const override {
        return inner_->getContextFrameCount() + (appliesLimiter_ ? limiterContextFrames : 0);
    }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations activations,
                                            const TaskContext& taskContext) const override {
        MaskEstimate result = isFullBand(V) ? inner_->estimateMask(V, firstFrame, activations, taskContext)
                                            : inner_->estimateMask(crop(V), firstFrame, activations, taskContext);
        completeMask(V, result.mask, taskContext);
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& activations,
                                     const TaskContext& taskContext) const override {
        Matrix mask = isFullBand(V) ? inner_->computeMask(V, activations, taskContext)
                                    : inner_->computeMask(crop(V), activations, taskContext);
        completeMask(V, mask, taskContext);
        return mask;
    }

private:
    [[nodiscard]] bool isFullBand(const Matrix& V) const { return covered_.end - covered_.first == V.rows(); }

    [[nodiscard]] Matrix crop(Matrix V) const {
        cropRows(V, covered_);
        return V;
    }

    void completeMask(const Matrix& V, Matrix& mask, const TaskContext& taskContext) const {
        const auto [first, end] = covered_;
        for (Index frame = 0; frame < V.cols() && !isFullBand(V); ++frame) {
            taskContext.throwIfCancelled();
            mask.col(frame).head(first).setConstant(computeMeanMask(V, mask, frame, {first, std::min(2 * first, end)}));
            mask.col(frame)
                .tail(V.rows() - end)
                .setConstant(computeMeanMask(V, mask, frame, {std::max(first, end / 2), end}));
        }
        if (appliesLimiter_) {
            limitSuppression(V, mask, limiterThreshold, taskContext);
        }
    }

    std::unique_ptr<MaskEstimator> inner_;
    BinRange covered_;
    bool appliesLimiter_;
};

} // namespace

std::optional<FrequencyBand> getCoveredBand(const Model& model) {
    const Matrix* edges = findArray(model, bandArrayName);
    return edges != nullptr ? std::optional(FrequencyBand{(*edges)(0), (*edges)(1)}) : std::nullopt;
}

void setCoveredBand(Model& model, FrequencyBand band) {
    model.methodArrays[bandArrayName] = Eigen::RowVector2f(band.lowHz, band.highHz);
}

Eigen::RowVectorXf getBasisPenalties(const Model& model) {
    const Matrix* penalties = findArray(model, penaltiesArrayName);
    return penalties != nullptr ? Eigen::RowVectorXf(penalties->row(0)) : Eigen::RowVectorXf();
}

void setBasisPenalties(Model& model, const Eigen::RowVectorXf& penalties) {
    model.methodArrays[penaltiesArrayName] = penalties;
}

void validateProtectionArrays(const Model& model) {
    if (const Matrix* edges = findArray(model, bandArrayName)) {
        validateArray(bandArrayName, *edges, {1, 2});
        if ((*edges)(0) >= (*edges)(1) || 2 * (*edges)(1) > static_cast<float>(model.settings.rateHz)) {
            throw Error(std::string(bandArrayName) + " must be a lower and a higher frequency, up to half of the rate");
        }
    }
    if (const Matrix* penalties = findArray(model, penaltiesArrayName)) {
        validateArray(penaltiesArrayName, *penalties, {1, model.getBasisLayout().getBasisCount(), true});
        if (penalties->minCoeff() < 0) {
            throw Error(std::string(penaltiesArrayName) + " holds negative values");
        }
    }
}

BinRange findBinRange(FrequencyBand band, const StftConfig& stft) {
    const double binsPerHz = static_cast<double>(stft.windowSamples) / stft.rateHz;
    return {std::lround(band.lowHz * binsPerHz), std::lround(band.highHz * binsPerHz) + 1};
}

Matrix cropToCoveredBand(Matrix spectra, const Model& model) {
    cropRows(spectra, findCoveredBins(model));
    return spectra;
}

float computeMeanMask(const Matrix& V, const Matrix& mask, Index frame, BinRange bins) {
    double maskedPower = 0;
    double power = 0;
    for (Index bin = bins.first; bin < bins.end; ++bin) {
        const double magnitude = V(bin, frame);
        maskedPower += mask(bin, frame) * magnitude * magnitude;
        power += magnitude * magnitude;
    }
    return power > 0 ? static_cast<float>(maskedPower / power) : 0.5F;
}

std::unique_ptr<MaskEstimator> addProtection(std::unique_ptr<MaskEstimator> estimator, const Model& model,
                                             bool hasOwnLimiter) {
    if (model.settings.protection == Protection::Off) {
        return estimator;
    }
    return std::make_unique<ProtectedEstimator>(std::move(estimator), findCoveredBins(model), !hasOwnLimiter);
}

} // namespace sunder
