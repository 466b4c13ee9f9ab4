#include "core/features/pretraining/speech_segments.h"

#include "core/features/pretraining/distributions.h"
#include "core/features/pretraining/room.h"
#include "core/features/pretraining/signal_effects.h"

#include <algorithm>
#include <cmath>

namespace sunder::pretraining {
namespace {

/// The length of the file's own silence that is kept at one end of an utterance.
Index drawUtteranceMargin(Random& random) {
    return convertToSamples(drawBernoulli(random, 0.1) ? random.nextUniform(0.3, 1.2) : random.nextUniform(0.05, 0.3));
}

double drawSpeechSpeed(Random& random) {
    if (drawBernoulli(random, 0.1)) {
        return 1;
    }
    return drawBernoulli(random, 0.2) ? drawLogUniform(random, 0.75, 1.35) : drawLogUniform(random, 0.85, 1.18);
}

/// Hard clipping or soft saturation, at 15% to 70% of the peak.
void applyRandomClipping(Signal& signal, Random& random) {
    const auto limit = static_cast<float>(random.nextUniform(0.15, 0.7)) * signal.cwiseAbs().maxCoeff() + 1e-9F;
    if (drawBernoulli(random, 0.5)) {
        signal = signal.cwiseMin(limit).cwiseMax(-limit);
    } else {
        signal = limit * (signal / limit).array().tanh();
    }
}

/// A dynamic range compressor with an instantaneous attack. It preserves the RMS value.
void applyRandomCompression(Signal& signal, Random& random) {
    const float rms = computeRms(signal);
    const float threshold = rms * drawGain(random, -12, 3) + 1e-9F;
    const auto exponent = static_cast<float>(1 / random.nextUniform(2, 8) - 1);
    const auto release = static_cast<float>(std::exp(-1 / (drawLogUniform(random, 0.03, 0.3) * universal::rateHz)));
    Signal envelope(signal.size());
    float level = threshold;
    for (Index i = 0; i < signal.size(); ++i) {
        level = std::max({std::abs(signal[i]), release * level, threshold});
        envelope[i] = level / threshold;
    }
    signal.array() *= (exponent * envelope.array().log()).exp();
    signal = rms * normalizeRms(std::move(signal));
}

} // namespace

Signal joinUtterances(const ClipPool& speech, Index count, double speakerChangeProbability, Random& random) {
    constexpr Index crossfadeSamples = convertToSamples(0.02);
    const ClipPool::Group* group = &speech.drawGroup(random);
    std::size_t clipIndex = group->drawClipIndex(random);
    Signal joined = Signal::Zero(count);
    const Index margin = drawUtteranceMargin(random);
    Index first = random.nextInt(margin + group->clips[clipIndex].getActiveLength()) - margin;
    for (Index offset = -crossfadeSamples; offset < count;) {
        const CompactClip& clip = group->clips[clipIndex];
        const Index length = clip.getActiveLength() + drawUtteranceMargin(random) - first;
        Signal utterance = clip.readSamples(first, std::min(length, count - offset + 2 * crossfadeSamples));
        applyFades(utterance, crossfadeSamples, crossfadeSamples);
        addAtOffset(joined, utterance, offset, drawGain(random, -2, 2));
        offset += length - crossfadeSamples;

        first = -drawUtteranceMargin(random);
        clipIndex = (clipIndex + 1) % group->clips.size();
        if (drawBernoulli(random, speakerChangeProbability)) {
            group = &speech.drawGroup(random);
            clipIndex = group->drawClipIndex(random);
        }
    }
    return joined;
}

Signal makeAugmentedSpeech(const ClipPool& speech, Index count, Random& random) {
    Signal segment = readAtSpeed(count, drawSpeechSpeed(random),
                                 [&](Index inputCount) { return joinUtterances(speech, inputCount, 0.06, random); });
    if (drawBernoulli(random, 0.6)) {
        segment.array() *= makeRandomCurve(count, 0.6, random.nextUniform(1, 7), random).array();
    }
    if (drawBernoulli(random, 0.3)) {
        segment = applyRandomRoom(std::move(segment), -3, 16, random);
    }
    if (drawBernoulli(random, 0.05)) {
        (drawBernoulli(random, 0.5) ? applyRandomClipping : applyRandomCompression)(segment, random);
    }
    return segment;
}

} // namespace sunder::pretraining
