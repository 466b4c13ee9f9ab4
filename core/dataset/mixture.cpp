#include "core/dataset/mixture.h"

#include "core/base/cache_key.h"
#include "core/base/error.h"

namespace sunder {
namespace {

MixturePtr makeMixtureWithReferences(Mixture mixture, Signal speech, Signal noise) {
    mixture.scorer = std::make_shared<const Scorer>(speech, noise, mixture.rateHz);
    mixture.speech = std::move(speech);
    mixture.noise = std::move(noise);
    return std::make_shared<const Mixture>(std::move(mixture));
}

} // namespace

Scores Mixture::score(const Signal& estimate, ScoreSet scoreSet, const TaskContext& taskContext) const {
    return scorer ? scorer->score(estimate, scoreSet, taskContext) : Scores::makeUndefined("needs a clean reference");
}

MixturePtr mixAtSnr(const Clip& speech, const Clip& noise, double snrDb, double offsetSeconds) {
    if (std::isnan(offsetSeconds) || offsetSeconds < 0 || offsetSeconds >= 1e9) {
        throw Error("The offset into " + noise.origin.name + " must be between 0 and 1e9 seconds");
    }
    Signal addedNoise(speech.samples.size());
    Index noiseIndex = std::llround(offsetSeconds * noise.rateHz) % noise.samples.size();
    for (Index outputIndex = 0; outputIndex < addedNoise.size(); noiseIndex = 0) {
        const Index count = std::min(addedNoise.size() - outputIndex, noise.samples.size() - noiseIndex);
        addedNoise.segment(outputIndex, count) = noise.samples.segment(noiseIndex, count);
        outputIndex += count;
    }
    const double speechNorm = speech.samples.cast<double>().norm();
    const double noiseNorm = addedNoise.cast<double>().norm();
    if (speechNorm > 0 && noiseNorm > 0) {
        addedNoise = (addedNoise.cast<double>() * (speechNorm / noiseNorm * std::pow(10, -snrDb / 20))).cast<float>();
    }
    Mixture mixture{.id = makeCacheKey(speech.id, noise.id, snrDb, offsetSeconds),
                    .name = speech.origin.name,
                    .rateHz = speech.rateHz,
                    .samples = speech.samples + addedNoise};
    return makeMixtureWithReferences(std::move(mixture), speech.samples, std::move(addedNoise));
}

MixturePtr makeRecordedMixture(const Clip& recording, const Clip* reference) {
    Mixture mixture{
        .id = recording.id, .name = recording.origin.name, .rateHz = recording.rateHz, .samples = recording.samples};
    if (reference == nullptr) {
        return std::make_shared<const Mixture>(std::move(mixture));
    }
    if (reference->samples.size() != recording.samples.size()) {
        throw Error(reference->origin.name, "cannot be the reference for " + recording.origin.name + ": it has " +
                                                std::to_string(reference->samples.size()) + " samples, not " +
                                                std::to_string(recording.samples.size()));
    }
    mixture.id += '=' + reference->id;
    return makeMixtureWithReferences(std::move(mixture), reference->samples, recording.samples - reference->samples);
}

ClipPtr joinClips(std::span<const ClipPtr> clips) {
    if (clips.size() == 1) {
        return clips.front();
    }
    Index length = 0;
    for (const ClipPtr& clip : clips) {
        length += clip->samples.size();
    }
    Clip joined{.id = hashClipIds(clips),
                .origin = clips.front()->origin,
                .rateHz = clips.front()->rateHz,
                .samples = Signal(length)};
    Index outputIndex = 0;
    for (const ClipPtr& clip : clips) {
        joined.samples.segment(outputIndex, clip->samples.size()) = clip->samples;
        outputIndex += clip->samples.size();
    }
    return std::make_shared<const Clip>(std::move(joined));
}

} // namespace sunder
