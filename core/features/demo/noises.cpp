#include "core/features/demo/noises.h"

#include "core/base/random.h"

#include <complex>
#include <numbers>

namespace sunder {
namespace {

/// Magnitude response of the exhaust, which has three resonances, the lowest at `lowestHz`.
double computeExhaustResponse(double frequencyHz, double lowestHz) {
    double response = 0.03;
    for (const auto& [multiple, height] : {std::pair{1.0, 1.0}, {2.7, 0.5}, {6.0, 0.25}}) {
        const double distance = (frequencyHz / (multiple * lowestHz) - 1) / 0.3;
        response += height / (1 + distance * distance);
    }
    return response;
}

/// Draws a random engine state: firing rate in Hz, lowest resonance in Hz, and amplitude.
Eigen::Array3d drawEngineState(Random& random) {
    return {random.nextUniform(80, 250), 400 * std::exp(random.nextUniform(-0.5, 0.5)), random.nextUniform(0.4, 1.2)};
}

} // namespace

Signal synthesizeEngineNoise(double seconds, std::uint64_t seed, int rateHz) {
    constexpr int harmonics = 40;
    Random random(seed);
    Signal signal(static_cast<Index>(seconds * rateHz));
    Eigen::Array<double, harmonics, 1> amplitudes = decltype(amplitudes)::Zero();
    Eigen::Array3d state = drawEngineState(random);
    Eigen::Array3d targetState = state;
    double phase = 0;
    double hiss = 0;
    for (Index i = 0; i < signal.size(); ++i) {
        if (i % (rateHz / 2) == 0) {
            targetState = drawEngineState(random);
        }
        state += (targetState - state) * 4 / rateHz;
        const double speedHz = state[0];
        for (int k = 0; i % 64 == 0 && k < harmonics; ++k) {
            amplitudes[k] = (k + 1) * speedHz < 0.45 * rateHz ? computeExhaustResponse((k + 1) * speedHz, state[1]) : 0;
        }
        phase += 2 * std::numbers::pi * speedHz * random.nextUniform(0.8, 1.2) / rateHz;
        const std::complex<double> phasor = std::polar(1.0, phase);
        std::complex<double> partial = phasor;
        double tone = 0;
        for (const double amplitude : amplitudes) {
            tone += amplitude * partial.imag();
            partial *= phasor;
        }
        hiss = 0.85 * hiss + random.nextUniform(-0.2, 0.2);
        signal[i] = static_cast<float>(state[2] * (tone + hiss * (1 + 0.5 * phasor.real())));
    }
    return signal * (0.05F * std::sqrt(static_cast<float>(signal.size())) / signal.norm());
}

} // namespace sunder
