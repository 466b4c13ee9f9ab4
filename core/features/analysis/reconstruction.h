#pragma once

#include "core/pipeline/separation.h"

#include <array>

namespace sunder {

inline constexpr std::array bothSources{Source::Speech, Source::Noise};

constexpr Source getOtherSource(Source source) {
    return source == Source::Speech ? Source::Noise : Source::Speech;
}

/// One value for the speech and one for the noise.
template <class T>
struct PerSource {
    T speech;
    T noise;

    auto& operator[](this auto& self, Source source) { return source == Source::Speech ? self.speech : self.noise; }
};

/// Returns `source`'s dictionary without its adaptive bases, whose columns are gains and not spectra.
Matrix getFixedBases(const Model& model, Source source);

/// Returns the magnitudes of at most `maxFrames` evenly spaced frames of each source. A source without clips gets a
/// matrix with no columns.
PerSource<Matrix> sampleMagnitudes(const TrainingSet& audio, int windowSamples, Index maxFrames,
                                   const TaskContext& taskContext = {});

/// Returns D(V | approximation) / sum(V), which is independent of level and length. NaN if V is silent.
double computeRelativeError(const Matrix& V, const Matrix& approximation);

/// The best reconstruction of a signal from one dictionary.
struct Reconstruction {
    Track track;      ///< W H, and its resynthesis with the original phase
    Matrix errors;    ///< KL divergence per bin, divided by the mean magnitude; its mean is `error`
    double error = 0; ///< see computeRelativeError()
};

/// Speech and noise, each reconstructed from each dictionary.
struct CrossReconstruction {
    int rateHz = 0;
    PerSource<Track> originals;
    PerSource<PerSource<Reconstruction>> reconstructions; ///< [sound][dictionary]

    /// Returns the error map with the largest value, which sets a common color scale for all four.
    [[nodiscard]] const Matrix& findLargestErrorMap() const;
};

/// It uses the fixed bases alone. `sounds` must be non-empty and at the model's sample rate.
CrossReconstruction computeCrossReconstruction(const Model& model, PerSource<Signal> sounds,
                                               const InferenceOptions& options, const TaskContext& taskContext = {});

/// Returns the first `seconds` of the concatenated clips, or all of them if they are shorter.
Signal extractLeadingExcerpt(const Clips& clips, double seconds);

/// Synthesizes a signal from `targetMagnitudes` and the phase of `spectrum`, the STFT of `sampleCount` samples.
Track resynthesizeWithPhase(const ComplexMatrix& spectrum, Index sampleCount, Matrix targetMagnitudes,
                            const TaskContext& taskContext = {});

/// Extracts the component that the columns `bases` of W explain: each bin of `spectrum` is scaled by their fraction of
/// W H. The components of all bases sum to the signal. `spectrum` is the STFT of `sampleCount` samples.
Track extractComponent(const ComplexMatrix& spectrum, Index sampleCount, const Matrix& W, const Matrix& H,
                       std::span<const int> bases, const TaskContext& taskContext = {});

} // namespace sunder
