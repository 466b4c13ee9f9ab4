#include "core/pipeline/separation.h"

#include "core/dsp/stft.h"

namespace sunder {
namespace {

Signal synthesizeSpeech(const MixtureSpectra& spectra, const Matrix& mask, const TaskContext& taskContext) {
    return Stft(spectra.windowSamples)
        .inverse(spectra.spectrum.cwiseProduct(mask), spectra.mixture->samples.size(), taskContext);
}

/// The fraction of `power` that `mask` passes, in dB.
double computePassedFractionDb(const Matrix& power, const auto& mask) {
    const double fraction = power.cwiseProduct(mask.cwiseAbs2()).colwise().sum().template cast<double>().sum();
    return 10 * std::log10(std::max(fraction, 1e-12));
}

std::optional<DistortionMetrics> computeDistortionMetrics(const MixtureSpectra& spectra, const Matrix& mask) {
    if (spectra.speechEnergyFractions.size() == 0 || spectra.noiseEnergyFractions.size() == 0) {
        return std::nullopt;
    }
    return DistortionMetrics{.speechDistortionDb =
                                 computePassedFractionDb(spectra.speechEnergyFractions, (1 - mask.array()).matrix()),
                             .residualNoiseDb = computePassedFractionDb(spectra.noiseEnergyFractions, mask)};
}

Matrix computeEnergyFractions(const ComplexMatrix& spectrum) {
    const Matrix V = computeMagnitudes(spectrum);
    const double norm = V.cast<double>().norm();
    return norm > 0 ? Matrix((V / static_cast<float>(norm)).cwiseAbs2()) : Matrix();
}

} // namespace

MixtureSpectraPtr analyzeMixture(MixturePtr mixture, int windowSamples, const TaskContext& taskContext) {
    const Stft stft(windowSamples);
    MixtureSpectra spectra{.mixture = mixture, .windowSamples = windowSamples};
    spectra.spectrum = stft.forward(mixture->samples, taskContext);
    spectra.magnitudes = computeMagnitudes(spectra.spectrum);
    if (mixture->speech) {
        spectra.speechSpectrum = stft.forward(*mixture->speech, taskContext);
        spectra.speechEnergyFractions = computeEnergyFractions(spectra.speechSpectrum);
        taskContext.throwIfCancelled();
        spectra.noiseEnergyFractions = computeEnergyFractions(spectra.spectrum - spectra.speechSpectrum);
    }
    return std::make_shared<const MixtureSpectra>(std::move(spectra));
}

Separation applyMask(const MixtureSpectra& spectra, MaskEstimate estimate, const TaskContext& taskContext) {
    Separation result{.estimate = std::move(estimate)};
    const Matrix& mask = result.estimate.mask;
    result.speech = {synthesizeSpeech(spectra, mask, taskContext), spectra.magnitudes.cwiseProduct(mask)};
    taskContext.throwIfCancelled();
    result.noise = {spectra.mixture->samples - result.speech.samples, spectra.magnitudes - result.speech.magnitudes};
    result.distortion = computeDistortionMetrics(spectra, mask);
    return result;
}

Separation analyzeSystemOutput(const MixtureSpectra& spectra, Signal speech, Index lagSamples,
                               const TaskContext& taskContext) {
    const ComplexMatrix spectrum = Stft(spectra.windowSamples).forward(speech, taskContext);
    Separation result{.noise = {spectra.mixture->samples - speech, computeMagnitudes(spectra.spectrum - spectrum)},
                      .lagSamples = lagSamples};
    result.speech = {std::move(speech), computeMagnitudes(spectrum)};
    result.estimate.mask = result.speech.magnitudes.binaryExpr(
        spectra.magnitudes, [](float output, float input) { return output < input ? output / input : 1.0F; });
    return result;
}

MaskEstimate estimateMixtureMask(const MaskEstimator& estimator, const MixtureSpectra& spectra, Activations activations,
                                 const TaskContext& taskContext) {
    const std::unique_ptr<MaskEstimator> oracle = estimator.bindReference(spectra.spectrum, spectra.speechSpectrum);
    return (oracle ? *oracle : estimator).estimateMask(spectra.magnitudes, 0, activations, taskContext);
}

Evaluation evaluateEstimator(const MaskEstimator& estimator, const MixtureSpectra& spectra, ScoreSet scoreSet,
                             const TaskContext& taskContext) {
    const Matrix mask = estimateMixtureMask(estimator, spectra, Activations::Discard, taskContext).mask;
    Evaluation result{.distortion = computeDistortionMetrics(spectra, mask),
                      .speech = synthesizeSpeech(spectra, mask, taskContext)};
    result.scores = spectra.mixture->score(result.speech, scoreSet, taskContext.withoutProgress());
    return result;
}

} // namespace sunder
