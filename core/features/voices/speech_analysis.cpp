#include "core/features/voices/speech_analysis.h"

#include "core/dsp/stft.h"
#include "core/features/voices/frame_layout.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace sunder::voices {
namespace {

constexpr int pitchDecimation = 2;
constexpr float pitchRateHz = static_cast<float>(speechRateHz) / pitchDecimation;
constexpr Index envelopePointCount = 96;

/// Keeps the lowest harmonics, without rumble, at pitchRateHz.
Signal extractPitchBand(const Signal& speech) {
    const Stft stft(1024);
    const Eigen::ArrayXf frequencyHz = Eigen::ArrayXf::LinSpaced(stft.binCount(), 1, nyquistHz);
    const Vector gain = ((1 + (frequencyHz / 900).pow(4)) * (1 + (60 / frequencyHz).pow(6))).inverse();
    const Signal filtered = stft.inverse(gain.asDiagonal() * stft.forward(speech), speech.size());
    return filtered(Eigen::seq(0, filtered.size() - 1, pitchDecimation));
}

/// The period in samples at which `difference`, YIN's difference function by lag, has its first deep minimum, or 0.
float findPeriod(const Vector& difference, Index minLag) {
    Vector normalized = Vector::Ones(difference.size());
    float sum = 0;
    for (Index lag = 1; lag < difference.size(); ++lag) {
        sum += difference[lag];
        normalized[lag] = sum > 0 ? difference[lag] * static_cast<float>(lag) / sum : 1;
    }
    // Multiples of the period are minima too, so the shortest lag near the global minimum is selected.
    const float threshold = std::min(normalized.tail(difference.size() - minLag).minCoeff() + 0.08F, 0.4F);
    for (Index lag = minLag; lag + 1 < difference.size(); ++lag) {
        const float descent = difference[lag - 1] - difference[lag];
        const float ascent = difference[lag + 1] - difference[lag];
        if (normalized[lag] < threshold && descent > 0 && ascent >= 0) {
            return static_cast<float>(lag) + 0.5F * (descent - ascent) / (descent + ascent);
        }
    }
    return 0;
}

std::optional<float> computeMedianPitch(const Vector& pitchHz) {
    std::vector<float> voiced(pitchHz.begin(), pitchHz.end());
    std::erase(voiced, 0.0F);
    if (voiced.size() < 50) {
        return std::nullopt;
    }
    std::ranges::sort(voiced);
    return voiced[voiced.size() / 2];
}

struct FrameSpectrum {
    Vector envelopeDb;
    Vector aperiodicityDb = Vector::Zero(aperiodicityBandCount);
};

/// Compares two windows of three periods that are one period apart. Three bins then span one harmonic, so their mean
/// power has no harmonic ripple, and the coherence of the two spectra is the periodic fraction of the power.
FrameSpectrum analyzeSpectrum(const Signal& speech, Index center, float pitchHz, const Vector& frequenciesHz) {
    const bool isVoiced = pitchHz > 0;
    const int period = isVoiced ? static_cast<int>(std::lround(speechRateHz / pitchHz)) : 64;
    int windowSamples = 3 * period - 4;
    while (!Stft::isSupportedWindow(windowSamples)) {
        ++windowSamples;
    }
    const Stft stft(windowSamples);
    const Index binCount = stft.binCount();
    const float binHz = speechRateHz / static_cast<float>(windowSamples);
    Eigen::VectorXcf earlier(binCount);
    Eigen::VectorXcf later(binCount);
    const std::span samples(speech.data(), static_cast<std::size_t>(speech.size()));
    stft.analyzeFrame(samples, center - period / 2, earlier.data());
    stft.analyzeFrame(samples, center - period / 2 + period, later.data());

    const Vector power = (earlier.cwiseAbs2() + later.cwiseAbs2()) / windowSamples;
    const Index innerCount = binCount - 2;
    const Vector smoothedDb = // element i is centered on bin i + 1
        10 *
        ((power.head(innerCount) + power.segment(1, innerCount) + power.tail(innerCount)).array() + 1e-12F).log10();
    FrameSpectrum result;
    result.envelopeDb = frequenciesHz.unaryExpr([&](float frequencyHz) {
        // The envelope is unobserved below the fundamental, and anti-aliasing filters attenuate it above 7.5 kHz.
        const float position = std::clamp(frequencyHz, isVoiced ? pitchHz : 2 * binHz, 7500.0F) / binHz - 1;
        const Index index = std::min(static_cast<Index>(position), innerCount - 2);
        return std::lerp(smoothedDb[index], smoothedDb[index + 1], position - static_cast<float>(index));
    });
    for (Index band = 0; isVoiced && band < aperiodicityBandCount; ++band) {
        const auto bins = Eigen::seq(std::max(2L, std::lround(aperiodicityEdgesHz.at(band) / binHz)),
                                     std::lround(aperiodicityEdgesHz.at(band + 1) / binHz) - 1);
        const float coherence =
            std::abs(earlier(bins).dot(later(bins))) / (earlier(bins).norm() * later(bins).norm() + 1e-20F);
        result.aperiodicityDb[band] = 10 * std::log10(std::max(1 - coherence, 1e-3F));
    }
    return result;
}

} // namespace

Vector estimatePitch(const Signal& speech, float minHz, float maxHz) {
    constexpr Index windowSamples = 192;
    const auto minLag = static_cast<Index>(pitchRateHz / maxHz);
    const auto maxLag = static_cast<Index>(pitchRateHz / minHz) + 2;
    const Signal band = extractPitchBand(speech);
    // Hum in a pause is periodic too.
    const float minEnergy = 1e-3F * windowSamples * band.squaredNorm() / static_cast<float>(band.size());
    Vector pitchHz = Vector::Zero(speech.size() / frameHopSamples);
    Vector difference(maxLag + 1);
    for (Index frame = 0; frame < pitchHz.size(); ++frame) {
        const Index start = frame * frameHopSamples / pitchDecimation - windowSamples / 2;
        if (start < maxLag || start + windowSamples + maxLag > band.size() ||
            band.segment(start, windowSamples).squaredNorm() <= minEnergy) {
            continue;
        }
        for (Index lag = 0; lag <= maxLag; ++lag) {
            const Index first = start - lag / 2;
            difference[lag] =
                (band.segment(first, windowSamples) - band.segment(first + lag, windowSamples)).squaredNorm();
        }
        const float period = findPeriod(difference, minLag);
        pitchHz[frame] = period > 0 ? pitchRateHz / period : 0;
    }
    return pitchHz;
}

std::optional<SpeakerAnalysis> analyzeSpeaker(const Signal& speech) {
    const std::optional<float> medianHz = computeMedianPitch(estimatePitch(speech, 60, 400));
    if (!medianHz) {
        return std::nullopt;
    }
    // A second pass in the speaker's own range avoids most octave errors.
    const Vector pitchHz = estimatePitch(speech, 0.62F * *medianHz, 1.8F * *medianHz);
    const Vector isVoiced = (pitchHz.array() > 0).cast<float>();
    const Vector melPositions =
        Vector::LinSpaced(envelopePointCount, 0.5F, envelopePointCount - 0.5F) / envelopePointCount;
    const Vector frequenciesHz = estimateTractScale(*medianHz) * melPositions.unaryExpr(&convertMelPositionToHz);

    Matrix features = Matrix::Zero(featureCount, pitchHz.size());
    Matrix envelopesDb(envelopePointCount, pitchHz.size());
    for (Index frame = 0; frame < pitchHz.size(); ++frame) {
        const FrameSpectrum spectrum = analyzeSpectrum(speech, frame * frameHopSamples, pitchHz[frame], frequenciesHz);
        envelopesDb.col(frame) = spectrum.envelopeDb;
        features.col(frame).segment(firstAperiodicityRow, aperiodicityBandCount) = spectrum.aperiodicityDb;
        if (pitchHz[frame] > 0) {
            const float offset = convertHzToSemitones(pitchHz[frame]) - convertHzToSemitones(*medianHz);
            features(pitchOffsetRow, frame) = offset;
            // estimatePitch leaves frame 0 unvoiced. A larger slope is a tracking error.
            const float slope = offset - features(pitchOffsetRow, frame - 1);
            features(pitchSlopeRow, frame) = pitchHz[frame - 1] > 0 && std::abs(slope) < 1.2F ? slope : 0;
        }
    }
    const Vector meanDb = envelopesDb * isVoiced / std::max(isVoiced.sum(), 1.0F);
    const Matrix cepstrumTransform = makeCepstrumBasis(melPositions).transpose() / envelopePointCount;
    // The floor keeps the model from spending states on the recordings' background noise.
    features.topRows(cepstrumSize) = cepstrumTransform * (envelopesDb.colwise() - meanDb).cwiseMax(-40);
    Vector speakerVector(1 + cepstrumSize);
    speakerVector << convertHzToSemitones(*medianHz), cepstrumTransform * meanDb;
    return SpeakerAnalysis{.speakerVector = speakerVector, .features = features};
}

} // namespace sunder::voices
