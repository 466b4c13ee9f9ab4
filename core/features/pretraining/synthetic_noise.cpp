#include "core/features/pretraining/synthetic_noise.h"

#include "core/dsp/fft.h"
#include "core/features/pretraining/distributions.h"
#include "core/features/pretraining/signal_effects.h"

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <numbers>
#include <vector>

namespace sunder::pretraining {
namespace {

constexpr double maxPartialHz = 7900;

/// One cycle, with an RMS value of 1, whose harmonic k + 1 has `amplitudes`[k]. A `phaseSpread` of 0 gives a pulse, and
/// 1 gives random phases. The length is a power of two.
Signal makeWavetable(const Vector& amplitudes, double phaseSpread, Random& random) {
    const auto size = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(8 * amplitudes.size() + 256)));
    Eigen::VectorXcf spectrum = Eigen::VectorXcf::Zero(size / 2 + 1);
    for (Index k = 0; k < amplitudes.size(); ++k) {
        spectrum[k + 1] =
            std::polar(amplitudes[k], static_cast<float>(phaseSpread * std::numbers::pi * random.nextUniform(-1, 1)));
    }
    return normalizeRms(computeInverseFft(spectrum));
}

/// Plays `wavetable` from a random phase, with one fundamental frequency for each output sample.
Signal playWavetable(const Signal& wavetable, const Signal& frequenciesHz, Random& random) {
    const auto size = static_cast<std::uint64_t>(wavetable.size());
    auto phase = static_cast<std::uint32_t>(random.nextUint64());
    Signal output(frequenciesHz.size());
    for (Index i = 0; i < output.size(); ++i) {
        const std::uint64_t position = phase * size;
        const std::uint64_t index = position >> 32U;
        const float fraction = static_cast<float>(static_cast<std::uint32_t>(position)) * 0x1p-32F;
        const float value = wavetable[static_cast<Index>(index)];
        output[i] = value + fraction * (wavetable[static_cast<Index>((index + 1) & (size - 1))] - value);
        phase += static_cast<std::uint32_t>(frequenciesHz[i] * (0x1p32F / universal::rateHz));
    }
    return output;
}

/// A low-frequency oscillator from 0 to 1: a sine, a sawtooth in either direction, or a pulse with smooth edges.
Signal makePeriodicCurve(Index count, double frequencyHz, Random& random) {
    const Eigen::ArrayXf ramp = Eigen::ArrayXf::LinSpaced(1024, 0, 1);
    Signal cycle = 0.5F - 0.5F * (2 * std::numbers::pi_v<float> * ramp).cos();
    if (const double shape = random.nextUniform(); shape < 0.3) {
        const auto peakPosition = static_cast<float>(random.nextUniform(0.03, 0.97));
        cycle = (ramp / peakPosition).min((1 - ramp) / (1 - peakPosition));
    } else if (shape < 0.6) {
        cycle = (20 * (cycle.array() - static_cast<float>(random.nextUniform(0.1, 0.85)))).max(0).min(1);
    }
    return playWavetable(cycle, Signal::Constant(count, static_cast<float>(frequencyHz)), random);
}

void applyRandomModulation(Signal& signal, Random& random) {
    if (const double choice = random.nextUniform(); choice < 0.4) {
        const double knotRateHz = drawLogUniform(random, 0.3, 8);
        signal.array() *= makeRandomCurve(signal.size(), knotRateHz, random.nextUniform(2, 12), random).array();
    } else if (choice < 0.65) {
        const auto depth = static_cast<float>(random.nextUniform(0.2, 0.95));
        signal.array() *= 1 - depth * makePeriodicCurve(signal.size(), drawLogUniform(random, 0.4, 40), random).array();
    }
}

/// Noise with a random spectral tilt and up to three resonances, and an RMS value of 1.
Signal makeColoredNoise(Index count, Random& random) {
    const Signal white = makeWhiteNoise(count, random);
    Signal noise = applyOnePoleLowPass(white, drawLogUniform(random, 30, 6000));
    if (const double choice = random.nextUniform(); choice < 0.15) {
        noise = white - noise;
    } else if (choice < 0.5) {
        // The sum of two shelves approximates slopes between white and brown noise.
        const Signal shelf = normalizeRms(applyOnePoleLowPass(white, drawLogUniform(random, 1000, 8000)));
        noise = normalizeRms(std::move(noise)) + drawGain(random, -20, 0) * shelf;
    }
    noise = normalizeRms(std::move(noise));
    for (Index remaining = random.nextInt(4); remaining > 0; --remaining) {
        const double centerHz = drawLogUniform(random, 80, 7000);
        const Signal resonance = normalizeRms(applyResonator(white, centerHz, drawLogUniform(random, 1, 60)));
        noise += drawGain(random, -12, 8) * resonance;
    }
    return normalizeRms(std::move(noise));
}

/// The amplitudes of the harmonics that stay below maxPartialHz up to a fundamental of `maxFundamentalHz`: a tilt,
/// three resonances, an imbalance of even and odd harmonics, and a random level for each.
Vector drawHarmonicAmplitudes(double maxFundamentalHz, Random& random) {
    const auto count = std::max<Index>(1, static_cast<Index>(maxPartialHz / maxFundamentalHz));
    const Eigen::ArrayXf octaves =
        (Eigen::ArrayXf::LinSpaced(count, 1, static_cast<float>(count)) * static_cast<float>(maxFundamentalHz)).log() /
        std::numbers::ln2_v<float>;
    const auto cornerOctave = static_cast<float>(random.nextUniform(6, 11));
    Eigen::ArrayXf levelsDb = static_cast<float>(random.nextUniform(-12, 0)) * (octaves - cornerOctave).max(0);
    for (int resonance = 0; resonance < 3; ++resonance) {
        const auto centerOctave = static_cast<float>(random.nextUniform(6.5, 12.8));
        const auto width = static_cast<float>(random.nextUniform(0.1, 1));
        levelsDb += static_cast<float>(random.nextUniform(-8, 18)) / (1 + ((octaves - centerOctave) / width).square());
    }
    Vector amplitudes = (levelsDb * (std::numbers::ln10_v<float> / 20)).exp();
    const double rangeDb = random.nextUniform(0, 10);
    const Index emphasisPeriod = 2 + random.nextInt(3);
    const float emphasis = drawBernoulli(random, 0.5) ? drawGain(random, -20, 15) : 1;
    for (Index k = 0; k < count; ++k) {
        amplitudes[k] *= drawGain(random, -rangeDb, rangeDb) * ((k + 1) % emphasisPeriod == 0 ? emphasis : 1);
    }
    return amplitudes;
}

Signal playRandomHarmonics(const Signal& frequenciesHz, Random& random) {
    const Vector amplitudes = drawHarmonicAmplitudes(frequenciesHz.maxCoeff(), random);
    const double phaseSpread = drawBernoulli(random, 0.4) ? random.nextUniform(0, 0.5) : 1;
    return playWavetable(makeWavetable(amplitudes, phaseSpread, random), frequenciesHz, random);
}

/// An engine, a saw or a rotor.
Signal synthesizeEngine(Index count, Random& random) {
    const auto fundamentalHz = static_cast<float>(drawBernoulli(random, 0.5) ? drawLogUniform(random, 10, 400)
                                                                             : drawLogUniform(random, 50, 400));
    const double glideRateHz = drawLogUniform(random, 0.2, 3);
    Signal frequenciesHz = fundamentalHz * makeRandomCurve(count, glideRateHz, drawLogUniform(random, 0.05, 4), random);
    const double jitterRateHz = drawLogUniform(random, 15, 150);
    frequenciesHz.array() *= makeRandomCurve(count, jitterRateHz, drawLogUniform(random, 0.01, 0.4), random).array();
    Signal engine = playRandomHarmonics(frequenciesHz, random);
    if (drawBernoulli(random, 0.5)) {
        // A second set of partials, at the same or at a geared speed, makes the timbre vary.
        const auto gearRatio = static_cast<float>(drawBernoulli(random, 0.5) ? 1 : drawLogUniform(random, 0.5, 6));
        const Signal partials = playRandomHarmonics(gearRatio * frequenciesHz, random);
        engine.array() += 0.5F * partials.array() * makeRandomCurve(count, glideRateHz, 10, random).array();
    }
    Signal turbulence = makeColoredNoise(count, random);
    if (drawBernoulli(random, 0.5)) {
        turbulence.array() *= engine.array().abs();
    }
    engine += drawGain(random, -28, 2) * turbulence;
    applyRandomModulation(engine, random);
    return engine;
}

Signal synthesizeMainsHum(Index count, Random& random) {
    const double nominalHz = drawBernoulli(random, 0.5) ? 50 : 60;
    const double rectifierFactor = drawBernoulli(random, 0.3) ? 2 : 1;
    const auto fundamentalHz = static_cast<float>(rectifierFactor * nominalHz * random.nextUniform(0.997, 1.003));
    Signal hum = playRandomHarmonics(Signal::Constant(count, fundamentalHz), random);
    if (drawBernoulli(random, 0.4)) {
        hum = normalizeRms(applyOnePoleLowPass(std::move(hum), drawLogUniform(random, 60, 600)));
    }
    const float hissGain = drawGain(random, -45, -10);
    return hum + hissGain * makeColoredNoise(count, random);
}

/// A steady tone, a siren, or a train of beeps at up to four pitches.
Signal synthesizeTone(Index count, Random& random) {
    const double choice = random.nextUniform();
    const auto playTone = [&](const Signal& frequenciesHz) {
        if (drawBernoulli(random, 0.5)) {
            return playRandomHarmonics(frequenciesHz, random);
        }
        return playWavetable(makeWavetable(Vector::Ones(1), 1, random), frequenciesHz, random);
    };
    if (choice < 0.3) {
        const auto frequencyHz = static_cast<float>(drawLogUniform(random, 200, 7500));
        return playTone(frequencyHz * makeRandomCurve(count, 2, drawLogUniform(random, 0.002, 0.3), random));
    }
    if (choice < 0.6) {
        const auto lowHz = static_cast<float>(drawLogUniform(random, 400, 2500));
        const auto sweep = static_cast<float>(drawLogUniform(random, 0.1, 1.5));
        return playTone(lowHz *
                        (1 + sweep * makePeriodicCurve(count, drawLogUniform(random, 0.15, 12), random).array()));
    }
    const double seconds = drawLogUniform(random, 0.04, 0.8);
    const double baseHz = drawLogUniform(random, 400, 4500);
    const auto decay = static_cast<float>(drawBernoulli(random, 0.4) ? random.nextUniform(2, 7) : 0);
    std::vector<Signal> beeps(1 + random.nextInt(4));
    for (Signal& beep : beeps) {
        beep = playTone(
            Signal::Constant(convertToSamples(seconds), static_cast<float>(baseHz * drawLogUniform(random, 0.7, 1.4))));
        beep.array() *= Eigen::ArrayXf::LinSpaced(beep.size(), 0, -decay).exp();
        applyFades(beep, 32, 64);
    }
    const double eventRateHz = 1 / (seconds * drawLogUniform(random, 1, 5));
    return makeEventTrain(count, beeps, eventRateHz, drawBernoulli(random, 0.75), random);
}

Signal synthesizeTones(Index count, Random& random) {
    Signal tones = normalizeRms(synthesizeTone(count, random));
    if (drawBernoulli(random, 0.3)) {
        const float gain = drawGain(random, -15, 0);
        tones += gain * normalizeRms(synthesizeTone(count, random));
    }
    return tones;
}

/// Clicks, crackle, or impacts that decay.
Signal synthesizeBursts(Index count, Random& random) {
    const double seconds = drawLogUniform(random, 0.002, 0.6);
    std::vector<Signal> bursts(1 + random.nextInt(5));
    for (Signal& burst : bursts) {
        burst = makeColoredNoise(convertToSamples(seconds * drawLogUniform(random, 0.5, 2)), random);
        burst.array() *= Eigen::ArrayXf::LinSpaced(burst.size(), 0, -7).exp();
    }
    const double eventRateHz = drawLogUniform(random, 0.7, std::min(300.0, 4 / seconds));
    return makeEventTrain(count, bursts, eventRateHz, drawBernoulli(random, 0.35), random);
}

Signal synthesizeWind(Index count, Random& random) {
    const Signal white = makeWhiteNoise(count, random);
    const double cutoffHz = drawLogUniform(random, 25, 400);
    const Signal brown = normalizeRms(applyOnePoleLowPass(white, cutoffHz));
    const Signal rumble = normalizeRms(applyOnePoleLowPass(brown, cutoffHz * random.nextUniform(1, 4)));
    const double gustRateHz = drawLogUniform(random, 0.5, 5);
    Signal gusts = makeRandomCurve(count, gustRateHz, random.nextUniform(4, 14), random);
    gusts.array() *= makeRandomCurve(count, 25, random.nextUniform(0, 6), random).array();
    gusts /= gusts.maxCoeff();
    // Strong gusts have a wider spectrum, and can overload the microphone.
    const Signal wind = gusts.array() * (rumble.array() + drawGain(random, -25, 0) * gusts.array() * brown.array());
    return drawBernoulli(random, 0.2) ? Signal(wind.array().tanh()) : wind;
}

Signal synthesizeModulatedNoise(Index count, Random& random) {
    Signal noise = makeColoredNoise(count, random);
    applyRandomModulation(noise, random);
    return noise;
}

} // namespace

SyntheticNoise drawSyntheticNoiseKind(Random& random) {
    constexpr std::array cumulativeWeights{0.27, 0.54, 0.63, 0.75, 0.91, 1.0};
    return static_cast<SyntheticNoise>(drawWeightedIndex(random, cumulativeWeights));
}

Signal synthesizeNoise(SyntheticNoise kind, Index count, Random& random) {
    constexpr std::array synthesizers{synthesizeModulatedNoise, synthesizeEngine, synthesizeMainsHum,
                                      synthesizeTones,          synthesizeBursts, synthesizeWind};
    return normalizeRms(synthesizers[static_cast<std::size_t>(kind)](count, random));
}

} // namespace sunder::pretraining
