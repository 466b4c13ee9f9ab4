#include "core/pipeline/adaptation_audio.h"

#include "core/dataset/built_in_speech.h"
#include "core/dataset/mixture.h"
#include "core/dataset/train_validation_split.h"
#include "core/pipeline/cache_keys.h"
#include "core/pipeline/pipeline.h"

namespace sunder {

JoinedSplit splitAdaptationAudio(const Clips& clips, double validationFraction) {
    TrainValidationSplit parts = splitTrainValidationBySegments(clips, validationFraction);
    for (Clips* segments : {&parts.training, &parts.validation}) {
        std::erase_if(*segments, [](const ClipPtr& segment) { return segment->samples.isZero(0); });
    }
    // If all the sound falls in one part, the validation uses other mixtures of the same audio.
    return {joinClips(parts.training.empty() ? parts.validation : parts.training),
            joinClips(parts.validation.empty() ? parts.training : parts.validation)};
}

JoinedSplit loadBuiltInSpeechSplit(int rateHz, Cache& cache, const TaskContext& taskContext) {
    const auto loadAndJoin = [&](const std::vector<std::filesystem::path>& paths) {
        std::vector<AudioFileRef> files;
        files.reserve(paths.size());
        for (const std::filesystem::path& path : paths) {
            files.push_back({path});
        }
        return joinClips(Pipeline(0).loadClips(files, rateHz, taskContext));
    };
    const auto loadSplit = [&] {
        const BuiltInSpeech speech = findBuiltInSpeech();
        return JoinedSplit{loadAndJoin(speech.training), loadAndJoin(speech.validation)};
    };
    return *cache.get<JoinedSplit>(makeCacheKey("built-in speech", rateHz), loadSplit, [](const JoinedSplit& split) {
        return getByteSize(split.training->samples, split.validation->samples);
    });
}

} // namespace sunder
