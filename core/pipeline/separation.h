#pragma once

#include "core/dataset/mixture.h"
#include "core/model/mask_estimator.h"

namespace sunder {

/// A signal with its STFT magnitudes (bins x frames, as Stft::forward scales them).
struct Track {
    Signal samples;
    Matrix magnitudes;
};

/// The STFT of a mixture at one window length.
struct MixtureSpectra {
    MixturePtr mixture;
    int windowSamples = 0;
    ComplexMatrix spectrum;
    Matrix magnitudes;
    ComplexMatrix speechSpectrum; ///< the reference's, or empty
    /// Each bin's fraction of a reference's energy. Empty if that reference is unknown or silent.
    Matrix speechEnergyFractions;
    Matrix noiseEnergyFractions;
};

using MixtureSpectraPtr = std::shared_ptr<const MixtureSpectra>;

MixtureSpectraPtr analyzeMixture(MixturePtr mixture, int windowSamples, const TaskContext& taskContext = {});

/// The effect of the mask on each reference, in dB relative to that reference's energy. Lower is better for both.
struct DistortionMetrics {
    double speechDistortionDb = 0; ///< the speech that it removes
    double residualNoiseDb = 0;    ///< the noise that it leaves
};

struct Separation {
    MaskEstimate estimate;
    Track speech; ///< sums with `noise` to the mixture
    Track noise;
    std::optional<DistortionMetrics> distortion; ///< needs references that are not silent
    std::optional<Index> lagSamples;             ///< the delay that was removed from an external system's output
};

using SeparationPtr = std::shared_ptr<const Separation>;

/// Applies an estimate's mask to the mixture.
Separation applyMask(const MixtureSpectra& spectra, MaskEstimate estimate, const TaskContext& taskContext = {});

/// Describes an external system's aligned output. The mask is the ratio of its magnitudes to the mixture's, limited to
/// 1, and there are no activations or distortion metrics.
Separation analyzeSystemOutput(const MixtureSpectra& spectra, Signal speech, Index lagSamples,
                               const TaskContext& taskContext = {});

/// The estimate of `estimator`, which may be an oracle, for the whole mixture.
MaskEstimate estimateMixtureMask(const MaskEstimator& estimator, const MixtureSpectra& spectra, Activations activations,
                                 const TaskContext& taskContext = {});

/// An estimate's scores.
struct Evaluation {
    Scores scores;
    std::optional<DistortionMetrics> distortion;
    Signal speech;
};

/// Separates and scores without keeping the spectrograms, for grid searches and experiments.
Evaluation evaluateEstimator(const MaskEstimator& estimator, const MixtureSpectra& spectra, ScoreSet scoreSet,
                             const TaskContext& taskContext = {});

} // namespace sunder
