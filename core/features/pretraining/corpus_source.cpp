#include "core/features/pretraining/corpus_source.h"

#include "core/base/error.h"
#include "core/features/pretraining/noise_segments.h"
#include "core/features/pretraining/signal_effects.h"
#include "core/features/pretraining/speech_segments.h"

#include <format>

namespace sunder::pretraining {
namespace {

/// Rejects segments below `minRms`, which lie in a pause: normalization would turn their noise floor into a source.
Signal drawActiveSegment(std::string_view sourceName, float minRms, const std::function<Signal()>& makeSegment) {
    constexpr int maxAttemptCount = 200;
    for (int attempt = 0; attempt < maxAttemptCount; ++attempt) {
        Signal segment = makeSegment();
        if (const float rms = computeRms(segment); rms >= minRms && std::isfinite(rms)) {
            segment *= segmentRms / rms;
            return segment;
        }
    }
    throw Error(std::format("{} consecutive {} segments were silent; remove long silences from the corpus",
                            maxAttemptCount, sourceName));
}

} // namespace

universal::SegmentSource makeSegmentSource(const CorpusSplit& split) {
    const auto makeSpeech = [&split](Index count, Random random) {
        return drawActiveSegment("speech", 0.2F, [&] { return makeAugmentedSpeech(split.speech, count, random); });
    };
    const auto makeNoise = [&split](Index count, Random random) {
        return drawActiveSegment("noise", 0.01F, [&] { return makeAugmentedNoise(split, count, random); });
    };
    return {.makeSpeech = makeSpeech, .makeNoise = makeNoise};
}

} // namespace sunder::pretraining
