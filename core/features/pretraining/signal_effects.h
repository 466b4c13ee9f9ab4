#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"
#include "core/methods/universal/dimensions.h"

#include <functional>
#include <span>

// The operations that speech and noise augmentation share. All signals are at universal::rateHz.
namespace sunder::pretraining {

constexpr Index convertToSamples(double seconds) {
    return static_cast<Index>(seconds * universal::rateHz);
}

float computeRms(const Signal& signal);

/// Scales `signal` to an RMS value of 1, unless it is silent.
Signal normalizeRms(Signal signal);

/// Returns `count` samples of a signal that is played `speed` times as fast. `readInput` is called once, and returns
/// the number of input samples that it is given. Above a speed of 1, the input's top frequencies alias.
Signal readAtSpeed(Index count, double speed, const std::function<Signal(Index inputCount)>& readInput);

/// Adds `gain` * `source` to `destination` from index `offset`, and drops the samples that fall outside it.
void addAtOffset(Signal& destination, const Signal& source, Index offset, float gain = 1);

/// Applies equal-power fades, each limited to half of `signal`.
void applyFades(Signal& signal, Index fadeInSamples, Index fadeOutSamples);

/// A piecewise linear curve through about `knotRateHz` random factors per second, each within +-`rangeDb`.
Signal makeRandomCurve(Index count, double knotRateHz, double rangeDb, Random& random);

/// Uniformly distributed, with an RMS value of 1.
Signal makeWhiteNoise(Index count, Random& random);

Signal applyOnePoleLowPass(Signal signal, double cutoffHz);

/// A two-pole band-pass filter with a gain of 1 at `centerHz`.
Signal applyResonator(Signal signal, double centerHz, double qualityFactor);

/// Adds randomly chosen `events` at varied gains, at a mean rate of `eventRateHz`. The onsets are periodic with a
/// small jitter, or else a Poisson process. At least one event starts within the `count` samples.
Signal makeEventTrain(Index count, std::span<const Signal> events, double eventRateHz, bool isPeriodic, Random& random);

} // namespace sunder::pretraining
