#include "core/features/pretraining/room.h"

#include "core/dsp/fft.h"
#include "core/features/pretraining/distributions.h"
#include "core/features/pretraining/signal_effects.h"

#include <cmath>

namespace sunder::pretraining {

Signal makeRoomResponse(const Room& room, Random& random) {
    const Index length = convertToSamples(room.rt60Seconds);
    const Eigen::ArrayXf logEnvelope = Eigen::ArrayXf::LinSpaced(length, 0, std::log(1e-3F));
    const Signal noise = makeWhiteNoise(length, random);
    const Signal lowBand = applyOnePoleLowPass(noise, room.crossoverHz);
    Signal tail = lowBand.array() * logEnvelope.exp() +
                  (noise - lowBand).array() * (logEnvelope / static_cast<float>(room.highFrequencyRt60Ratio)).exp();

    // Larger rooms have later reflections.
    const Index firstDelay = 16 + convertToSamples(room.rt60Seconds * random.nextUniform(0, 0.02));
    const Index earlyLength = convertToSamples(0.01 + 0.05 * room.rt60Seconds);
    tail.head(firstDelay).setZero();
    Signal reflections = Signal::Zero(length);
    for (Index remaining = 3 + random.nextInt(10); remaining > 0; --remaining) {
        const Index delay = firstDelay + random.nextInt(earlyLength);
        const float sign = drawBernoulli(random, 0.7) ? 1 : -1;
        reflections[delay] += sign * drawGain(random, -10, 0) * std::exp(logEnvelope[delay]);
    }
    reflections = applyOnePoleLowPass(std::move(reflections), drawLogUniform(random, 2000, 10000));

    Signal response = static_cast<float>(std::sqrt(room.earlyEnergyFraction)) * reflections.normalized() +
                      static_cast<float>(std::sqrt(1 - room.earlyEnergyFraction)) * tail.normalized();
    response *= static_cast<float>(std::pow(10, -room.directToReverberantDb / 20)) / response.norm();
    response[0] = 1;
    return response;
}

Signal applyRandomRoom(Signal signal, double minDirectToReverberantDb, double maxDirectToReverberantDb,
                       Random& random) {
    const Room room{.rt60Seconds =
                        drawBernoulli(random, 0.5) ? random.nextUniform(0.1, 0.9) : drawLogUniform(random, 0.1, 0.9),
                    .highFrequencyRt60Ratio = random.nextUniform(0.35, 1),
                    .crossoverHz = drawLogUniform(random, 700, 4000),
                    .directToReverberantDb = random.nextUniform(minDirectToReverberantDb, maxDirectToReverberantDb),
                    .earlyEnergyFraction = random.nextUniform(0.1, 0.7)};
    applyFades(signal, 32, 32); // a discontinuity at the wraparound would excite the room
    return convolveCircularly(signal, makeRoomResponse(room, random));
}

} // namespace sunder::pretraining
