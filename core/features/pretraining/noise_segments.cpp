#include "core/features/pretraining/noise_segments.h"

#include "core/features/pretraining/distributions.h"
#include "core/features/pretraining/room.h"
#include "core/features/pretraining/signal_effects.h"
#include "core/features/pretraining/speech_segments.h"
#include "core/features/pretraining/synthetic_noise.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace sunder::pretraining {
namespace {

enum class NoiseCategory { Paired, Recorded, Music, Babble, Synthetic };

NoiseCategory drawNoiseCategory(const CorpusSplit& split, Random& random) {
    std::array weights{split.pairedNoise.isEmpty() ? 0 : 0.25, split.noise.isEmpty() ? 0 : 0.35,
                       split.music.isEmpty() ? 0 : 0.08, 0.12, 0.2};
    std::partial_sum(weights.begin(), weights.end(), weights.begin());
    return static_cast<NoiseCategory>(drawWeightedIndex(random, weights));
}

/// A random excerpt of `clip`. A clip that is too short is extended by crossfading excerpts of random lengths, which
/// avoids an exact period that a model could exploit.
Signal readExtendedClip(const CompactClip& clip, Index count, Random& random) {
    const Index clipLength = clip.getActiveLength();
    if (clipLength >= count) {
        return clip.readSamples(random.nextInt(clipLength - count + 1), count);
    }
    const Index crossfadeSamples = std::min(convertToSamples(0.1), clipLength / 4);
    const bool isMirrored = drawBernoulli(random, 0.3);
    Signal extended = Signal::Zero(count);
    bool isReversed = false;
    for (Index offset = -crossfadeSamples - random.nextInt(clipLength / 2); offset < count;) {
        const Index length = clipLength - random.nextInt(clipLength / 3);
        Signal excerpt = clip.readSamples(random.nextInt(clipLength - length + 1), length);
        if (isReversed) {
            excerpt.reverseInPlace();
        }
        applyFades(excerpt, crossfadeSamples, crossfadeSamples);
        addAtOffset(extended, excerpt, offset);
        offset += length - crossfadeSamples;
        isReversed = isMirrored && !isReversed;
    }
    return extended;
}

/// Plays `clip` at its own speed, or more often at a speed from 1 / `maxSpeed` to `maxSpeed`.
Signal readContinuousNoise(const CompactClip& clip, Index count, double maxSpeed, Random& random) {
    const double speed = drawBernoulli(random, 0.2) ? 1 : drawLogUniform(random, 1 / maxSpeed, maxSpeed);
    Signal noise =
        readAtSpeed(count, speed, [&](Index inputCount) { return readExtendedClip(clip, inputCount, random); });
    if (drawBernoulli(random, 0.15)) {
        noise.reverseInPlace();
    }
    if (drawBernoulli(random, 0.2)) {
        noise.array() *= makeRandomCurve(count, 1, random.nextUniform(2, 9), random).array();
    }
    return noise;
}

/// A sparse, dense or periodic train of `clip` at several speeds, or of it and other clips of its `group`.
Signal makeRecordedEventTrain(const ClipPool::Group& group, const CompactClip& clip, Index count, Random& random) {
    constexpr Index maxEventSamples = convertToSamples(3);
    const bool isPeriodic = drawBernoulli(random, 0.3);
    const bool mixesClips = !isPeriodic && drawBernoulli(random, 0.6);
    const bool isReversed = drawBernoulli(random, 0.1);
    const double meanSpeed = drawLogUniform(random, 0.67, 1.45);
    std::vector<Signal> events(1 + random.nextInt(isPeriodic ? 2 : 5));
    for (Signal& event : events) {
        const CompactClip& source = mixesClips && &event != events.data() ? group.drawClip(random) : clip;
        const double speed = meanSpeed * drawLogUniform(random, 0.9, 1.1);
        const Index length = std::min(source.getActiveLength(), maxEventSamples);
        // The margin keeps an attack at the first sample clear of the interpolation filter's delay and of the fade.
        constexpr Index marginSamples = 32;
        const Index first = random.nextInt(source.getActiveLength() - length + 1) - marginSamples;
        event = readAtSpeed(static_cast<Index>(static_cast<double>(length + marginSamples) / speed), speed,
                            [&](Index inputCount) { return source.readSamples(first, inputCount); });
        applyFades(event, marginSamples / 2, event.size() / 16);
        if (isReversed) {
            event.reverseInPlace();
        }
    }
    const double eventSeconds = static_cast<double>(events.front().size()) / universal::rateHz;
    const double maxRateHz = std::clamp((isPeriodic ? 2 : 6) / eventSeconds, 1.0, 25.0);
    return makeEventTrain(count, events, drawLogUniform(random, 0.5, maxRateHz), isPeriodic, random);
}

Signal makeRecordedNoise(const ClipPool& pool, Index count, Random& random) {
    const ClipPool::Group& group = pool.drawGroup(random);
    const CompactClip& clip = group.drawClip(random);
    const Index length = clip.getActiveLength();
    const bool isEvent = length < convertToSamples(1) || (length < convertToSamples(3) && drawBernoulli(random, 0.6));
    return isEvent ? makeRecordedEventTrain(group, clip, count, random) : readContinuousNoise(clip, count, 1.6, random);
}

/// At least three talkers at similar levels, since one or two would be indistinguishable from the target speech.
Signal makeBabble(const ClipPool& speech, Index count, Random& random) {
    const Index talkerCount = 3 + random.nextInt(10);
    const double levelRangeDb = std::min(4.0, 0.5 * static_cast<double>(talkerCount));
    return readAtSpeed(count, drawLogUniform(random, 0.85, 1.18), [&](Index inputCount) {
        Signal babble = Signal::Zero(inputCount);
        for (Index talker = 0; talker < talkerCount; ++talker) {
            const float gain = drawGain(random, -levelRangeDb, levelRangeDb);
            babble += gain * joinUtterances(speech, inputCount, 0, random);
        }
        return babble;
    });
}

/// Makes `noise` start, stop or both, abruptly or with a fade. Outside that range it is silent or attenuated.
void applyRandomGate(Signal& noise, Random& random) {
    const Index count = noise.size();
    const Index length = 1 + static_cast<Index>(random.nextUniform(0.2, 0.85) * static_cast<double>(count));
    const double choice = random.nextUniform();
    const bool startsInside = choice < 0.65;
    const bool stopsInside = choice > 0.45;
    Index first = startsInside ? count - length : 0;
    if (startsInside && stopsInside) {
        first = random.nextInt(count - length + 1);
    }
    const Index fadeSamples = convertToSamples(drawLogUniform(random, 0.003, 0.4));
    Signal gated = noise.segment(first, length);
    applyFades(gated, startsInside ? fadeSamples : 0, stopsInside ? fadeSamples : 0);
    noise *= drawBernoulli(random, 0.5) ? 0 : drawGain(random, -35, -12);
    addAtOffset(noise, gated, first);
}

Signal makeCategoryNoise(NoiseCategory category, const CorpusSplit& split, Index count, Random& random) {
    switch (category) {
    case NoiseCategory::Paired:
        return readContinuousNoise(split.pairedNoise.drawGroup(random).drawClip(random), count, 1.4, random);
    case NoiseCategory::Recorded:
        return makeRecordedNoise(split.noise, count, random);
    case NoiseCategory::Music:
        return readContinuousNoise(split.music.drawGroup(random).drawClip(random), count, 1.4, random);
    case NoiseCategory::Babble:
        return makeBabble(split.speech, count, random);
    case NoiseCategory::Synthetic:
        break;
    }
    return synthesizeNoise(drawSyntheticNoiseKind(random), count, random);
}

} // namespace

Signal makeAugmentedNoise(const CorpusSplit& split, Index count, Random& random) {
    const NoiseCategory category = drawNoiseCategory(split, random);
    Signal noise = makeCategoryNoise(category, split, count, random);
    if (drawBernoulli(random, 0.12)) {
        applyRandomGate(noise, random);
    }
    // Paired noise was recorded with its room, and babble is made from dry speech.
    const double roomProbability = category == NoiseCategory::Babble   ? 0.6
                                   : category == NoiseCategory::Paired ? 0.05
                                                                       : 0.2;
    if (drawBernoulli(random, roomProbability)) {
        noise = applyRandomRoom(std::move(noise), -10, 8, random);
    }
    return noise;
}

} // namespace sunder::pretraining
