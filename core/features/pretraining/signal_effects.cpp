#include "core/features/pretraining/signal_effects.h"

#include "core/features/pretraining/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sunder::pretraining {
namespace {

constexpr Index interpolationTapCount = 16;
constexpr Index interpolationPhaseCount = 512;

/// Column p is a Hann-windowed sinc that interpolates at p / interpolationPhaseCount samples after the central tap.
const Matrix& getInterpolationFilters() {
    static const Matrix filters =
        Matrix::NullaryExpr(interpolationTapCount, interpolationPhaseCount, [](Index tap, Index phase) {
            constexpr Index centralTap = interpolationTapCount / 2 - 1;
            const double x = std::numbers::pi * (static_cast<double>(tap - centralTap) -
                                                 static_cast<double>(phase) / interpolationPhaseCount);
            return static_cast<float>((x == 0 ? 1 : std::sin(x) / x) *
                                      (0.5 + 0.5 * std::cos(2 * x / interpolationTapCount)));
        });
    return filters;
}

Signal makeFadeInCurve(Index count) {
    return (Eigen::ArrayXf::LinSpaced(count + 2, 0, std::numbers::pi_v<float> / 2).segment(1, count)).sin();
}

} // namespace

float computeRms(const Signal& signal) {
    return signal.norm() / std::sqrt(static_cast<float>(signal.size()));
}

Signal normalizeRms(Signal signal) {
    if (const float rms = computeRms(signal); rms > 0) {
        signal *= 1 / rms;
    }
    return signal;
}

Signal readAtSpeed(Index count, double speed, const std::function<Signal(Index)>& readInput) {
    if (speed == 1) {
        return readInput(count);
    }
    // Resampler designs a filter for each ratio, which costs more than a whole segment may.
    using Taps = Eigen::Vector<float, interpolationTapCount>;
    const Signal input = readInput(static_cast<Index>(speed * static_cast<double>(count)) + interpolationTapCount + 1);
    const Matrix& filters = getInterpolationFilters();
    const auto increment = static_cast<std::uint64_t>(speed * interpolationPhaseCount * 0x1p16);
    Signal output(count);
    for (Index i = 0; i < count; ++i) {
        const std::uint64_t position = (i * increment) >> 16U;
        output[i] = Taps::Map(input.data() + position / interpolationPhaseCount)
                        .dot(Taps::Map(filters.data() + position % interpolationPhaseCount * interpolationTapCount));
    }
    return output;
}

void addAtOffset(Signal& destination, const Signal& source, Index offset, float gain) {
    const Index begin = std::max<Index>(offset, 0);
    const Index end = std::min(offset + source.size(), destination.size());
    if (begin < end) {
        destination.segment(begin, end - begin) += gain * source.segment(begin - offset, end - begin);
    }
}

void applyFades(Signal& signal, Index fadeInSamples, Index fadeOutSamples) {
    const Signal fadeIn = makeFadeInCurve(std::min(fadeInSamples, signal.size() / 2));
    const Signal fadeOut = makeFadeInCurve(std::min(fadeOutSamples, signal.size() / 2)).reverse();
    signal.head(fadeIn.size()).array() *= fadeIn.array();
    signal.tail(fadeOut.size()).array() *= fadeOut.array();
}

Signal makeRandomCurve(Index count, double knotRateHz, double rangeDb, Random& random) {
    Signal curve(count);
    float value = drawGain(random, -rangeDb, rangeDb);
    for (Index first = 0; first < count;) {
        const Index length = 1 + convertToSamples(random.nextUniform(0.3, 1.7) / knotRateHz);
        const float nextValue = drawGain(random, -rangeDb, rangeDb);
        const float slope = (nextValue - value) / static_cast<float>(length);
        for (Index i = 0; i < std::min(length, count - first); ++i) {
            curve[first + i] = value + slope * static_cast<float>(i);
        }
        first += length;
        value = nextValue;
    }
    return curve;
}

Signal makeWhiteNoise(Index count, Random& random) {
    Signal noise(count);
    for (float& sample : noise) {
        sample = static_cast<float>(static_cast<std::int32_t>(random.nextUint64())) *
                 (std::numbers::sqrt3_v<float> * 0x1p-31F);
    }
    return noise;
}

Signal applyOnePoleLowPass(Signal signal, double cutoffHz) {
    const auto pole = static_cast<float>(std::exp(-2 * std::numbers::pi * cutoffHz / universal::rateHz));
    float state = 0;
    for (float& sample : signal) {
        state = pole * state + (1 - pole) * sample;
        sample = state;
    }
    return signal;
}

Signal applyResonator(Signal signal, double centerHz, double qualityFactor) {
    const double omega = 2 * std::numbers::pi * centerHz / universal::rateHz;
    const double alpha = std::sin(omega) / (2 * qualityFactor);
    const double b0 = alpha / (1 + alpha);
    const double a1 = -2 * std::cos(omega) / (1 + alpha);
    const double a2 = (1 - alpha) / (1 + alpha);
    double firstState = 0;
    double secondState = 0;
    for (float& sample : signal) {
        const double input = b0 * sample;
        const double output = input + firstState;
        firstState = secondState - a1 * output;
        secondState = -input - a2 * output;
        sample = static_cast<float>(output);
    }
    return signal;
}

Signal makeEventTrain(Index count, std::span<const Signal> events, double eventRateHz, bool isPeriodic,
                      Random& random) {
    const double meanIntervalSamples = universal::rateHz / eventRateHz;
    const double jitter = drawLogUniform(random, 0.005, 0.2);
    const double gainRangeDb = random.nextUniform(0, isPeriodic ? 4 : 12);
    const auto drawInterval = [&] {
        const double factor =
            isPeriodic ? 1 + random.nextUniform(-jitter, jitter) : -std::log(1 - random.nextUniform());
        return 1 + static_cast<Index>(factor * meanIntervalSamples);
    };
    Signal train = Signal::Zero(count);
    const auto addEvent = [&](Index onset) {
        const Signal& event = events[random.nextInt(std::ssize(events))];
        addAtOffset(train, event, onset, drawGain(random, -gainRangeDb, gainRangeDb));
    };
    // The train extends in both directions from one onset, so it includes the tails of earlier events.
    const Index anchorOnset = random.nextInt(count);
    for (Index onset = anchorOnset; onset < count; onset += drawInterval()) {
        addEvent(onset);
    }
    for (Index onset = anchorOnset - drawInterval(); onset > -events.front().size(); onset -= drawInterval()) {
        addEvent(onset);
    }
    return train;
}

} // namespace sunder::pretraining
