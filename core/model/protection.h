#pragma once

#include "core/model/mask_estimator.h"

// The safeguards of a model with Protection::On: the covered band, a sparsity for each basis, and the suppression
// limiter. Training stores the first two among the model's arrays. A model without protection has none of them.
namespace sunder {

struct FrequencyBand {
    float lowHz = 0;
    float highHz = 0;
};

/// The band in which both the training speech and the training noise have content, unless that is the whole spectrum.
std::optional<FrequencyBand> getCoveredBand(const Model& model);
void setCoveredBand(Model& model, FrequencyBand band);

/// The sparsity of each basis in separation, in the order of BasisLayout. Empty if all use Settings::sparsity.
Eigen::RowVectorXf getBasisPenalties(const Model& model);
void setBasisPenalties(Model& model, const Eigen::RowVectorXf& penalties);

/// Throws an Error that names the array if the covered band or the penalties are invalid.
void validateProtectionArrays(const Model& model);

/// The rows from `first` up to, but not including, `end`.
struct BinRange {
    Index first = 0;
    Index end = 0;
};

/// The bins of `band` on the grid `stft`. The range is never empty.
BinRange findBinRange(FrequencyBand band, const StftConfig& stft);

/// Sets the rows of `spectra` outside `bins` to zero.
void cropRows(auto& spectra, BinRange bins) {
    spectra.topRows(bins.first).setZero();
    spectra.bottomRows(spectra.rows() - bins.end).setZero();
}

/// `spectra` (bins x any) with zeros outside the model's covered band.
Matrix cropToCoveredBand(Matrix spectra, const Model& model);

/// The mean of a frame's mask over `bins`, weighted by the power of `V`. It is 1/2 if those bins are silent.
float computeMeanMask(const Matrix& V, const Matrix& mask, Index frame, BinRange bins);

/// `estimator` itself if the model has no protection. Otherwise it receives only the covered band, the mask outside
/// that band follows the nearest octave inside it, and the suppression limiter is applied unless it `hasOwnLimiter`.
std::unique_ptr<MaskEstimator> addProtection(std::unique_ptr<MaskEstimator> estimator, const Model& model,
                                             bool hasOwnLimiter);

} // namespace sunder
