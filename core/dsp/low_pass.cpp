#include "core/dsp/low_pass.h"

#include <cmath>
#include <numbers>

namespace sunder {

Signal applyLowPass(const Signal& signal, double edgeHz, int rateHz, const TaskContext& taskContext) {
    // Kaiser's formulas for the window's shape and length are approximate, so the design has a 5 dB margin.
    constexpr double attenuationDb = 65;
    constexpr double beta = 0.1102 * (attenuationDb - 8.7);
    constexpr double pi = std::numbers::pi;
    const double transition = 2 * pi * lowPassTransitionHz / rateHz;
    const auto halfLength = static_cast<Index>(std::ceil((attenuationDb - 7.95) / (2.285 * transition) / 2));
    const double cutoff = 2 * pi * edgeHz / rateHz + transition / 2;
    Signal taps(2 * halfLength + 1);
    for (Index tap = 0; tap < taps.size(); ++tap) {
        const auto time = static_cast<double>(tap - halfLength);
        const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - std::pow(time / halfLength, 2)));
        taps[tap] = static_cast<float>(window * (tap == halfLength ? cutoff : std::sin(cutoff * time) / time));
    }
    taps /= taps.sum();

    Signal padded = Signal::Zero(signal.size() + 2 * halfLength);
    padded.segment(halfLength, signal.size()) = signal;
    Signal filtered(signal.size());
    for (Index sample = 0; sample < signal.size(); ++sample) {
        if (sample % 8192 == 0) {
            taskContext.throwIfCancelled();
        }
        filtered[sample] = padded.segment(sample, taps.size()).dot(taps);
    }
    return filtered;
}

} // namespace sunder
