#include "core/features/voices/vocoder.h"

#include "core/dsp/stft.h"
#include "core/features/voices/frame_layout.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace sunder::voices {
namespace {

constexpr float nepersPerDb = std::numbers::ln10_v<float> / 20;

/// A band-limited pulse train with the power spectral density of unit-variance white noise.
Signal generatePulseTrain(const Vector& pitchHz) {
    Signal pulses((pitchHz.size() - 1) * frameHopSamples);
    double phase = 0;
    for (Index sample = 0; sample < pulses.size(); ++sample) {
        const Index frame = sample / frameHopSamples;
        const double fraction = static_cast<double>(sample % frameHopSamples) / frameHopSamples;
        const double frequencyHz = std::lerp(pitchHz[frame], pitchHz[frame + 1], fraction);
        phase = std::remainder(phase + std::numbers::pi * frequencyHz / nyquistHz, 2 * std::numbers::pi);
        // The Dirichlet kernel sums the harmonics. The highest one fades with the pitch, since switching it would
        // click.
        double harmonicCount = 0;
        const double fade = std::modf(nyquistHz / frequencyHz - 1, &harmonicCount);
        const double sum = std::abs(phase) < 1e-9
                               ? harmonicCount
                               : std::sin((harmonicCount + 0.5) * phase) / (2 * std::sin(phase / 2)) - 0.5;
        pulses[sample] = static_cast<float>(std::sqrt(2 * frequencyHz / nyquistHz) *
                                            (sum + fade * std::cos((harmonicCount + 1) * phase)));
    }
    return pulses;
}

/// The minimum phase for each column of `logMagnitudes`, whose rows span 0 Hz to nyquistHz: the discrete Hilbert
/// transform, by way of the real cepstrum.
Matrix computeMinimumPhase(Matrix logMagnitudes) {
    const Index lastBin = logMagnitudes.rows() - 1;
    const Vector indices = Vector::LinSpaced(lastBin + 1, 0, static_cast<float>(lastBin));
    const Eigen::ArrayXXf angles = indices * indices.transpose() * (std::numbers::pi / static_cast<double>(lastBin));
    logMagnitudes.row(0) /= 2;
    logMagnitudes.row(lastBin) /= 2;
    const Matrix cepstra = Matrix(angles.cos()) * logMagnitudes / lastBin;
    return -2 * Matrix(angles.sin()) * cepstra;
}

/// The matrix that interpolates linearly from the centers of the aperiodicity bands to `frequenciesHz`.
Matrix makeBandInterpolation(const Eigen::ArrayXf& frequenciesHz) {
    const auto getCenterHz = [](Index band) {
        return (aperiodicityEdgesHz.at(band) + aperiodicityEdgesHz.at(band + 1)) / 2;
    };
    Matrix weights = Matrix::Ones(frequenciesHz.size(), aperiodicityBandCount);
    for (Index band = 1; band < aperiodicityBandCount; ++band) {
        const float lowerHz = getCenterHz(band - 1);
        weights.col(band) = ((frequenciesHz - lowerHz) / (getCenterHz(band) - lowerHz)).max(0).min(1);
        weights.col(band - 1) -= weights.col(band);
    }
    return weights;
}

} // namespace

Signal runVocoder(const VocoderInput& input, Random random) {
    const Stft stft(4 * frameHopSamples);
    const Signal pulses = generatePulseTrain(input.pitchHz);
    Signal noise(pulses.size());
    std::ranges::generate(noise, [&] { return static_cast<float>(random.nextNormal()); });
    ComplexMatrix spectrum = stft.forward(pulses);
    const ComplexMatrix noiseSpectrum = stft.forward(noise);

    const Eigen::ArrayXf frequenciesHz = Eigen::ArrayXf::LinSpaced(stft.binCount(), 0, nyquistHz);
    const Matrix basis =
        nepersPerDb *
        makeCepstrumBasis((frequenciesHz / input.tractScale).min(nyquistHz).unaryExpr(&convertHzToMelPosition));
    const Matrix magnitudes = (basis * input.cepstra).array().exp();
    const Matrix phases = computeMinimumPhase(basis) * input.cepstra;
    const Matrix noiseFractions =
        (2 * nepersPerDb * makeBandInterpolation(frequenciesHz) * input.aperiodicityDb.cwiseMin(0))
            .array()
            .exp()
            .min(1);
    // Recordings have this rumble. Without it, discriminative training separates the sources by the empty bins alone.
    const Eigen::ArrayXf rumbleGains = 0.15F / (1 + (frequenciesHz / 50).square());
    for (Index frame = 0; frame < spectrum.cols(); ++frame) {
        for (Index bin = 0; bin < spectrum.rows(); ++bin) {
            // The envelope is constant below the fundamental, where speech has little energy.
            const float relativeFrequency = std::min(frequenciesHz[bin] / input.pitchHz[frame], 1.0F);
            const float noiseGain =
                std::sqrt(noiseFractions(bin, frame)) * relativeFrequency * relativeFrequency + rumbleGains[bin];
            const float pulseGain = std::sqrt(1 - noiseFractions(bin, frame));
            spectrum(bin, frame) = std::polar(magnitudes(bin, frame), phases(bin, frame)) *
                                   (pulseGain * spectrum(bin, frame) + noiseGain * noiseSpectrum(bin, frame));
        }
    }
    return stft.inverse(spectrum, pulses.size());
}

} // namespace sunder::voices
