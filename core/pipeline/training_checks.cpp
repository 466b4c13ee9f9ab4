#include "core/pipeline/training_checks.h"

#include "core/base/error.h"
#include "core/dataset/duplicate_audio_detector.h"
#include "core/dataset/speech_detector.h"
#include "core/dataset/train_validation_split.h"
#include "core/pipeline/cache_keys.h"

#include <array>
#include <format>
#include <ranges>

namespace sunder {
namespace {

/// The duration without the 10 ms block of zeros. It stops counting at minTrainingSeconds.
double measureAudibleSeconds(const Clips& clips) {
    Index sampleCount = 0;
    const auto getSeconds = [&] {
        return clips.empty() ? 0 : static_cast<double>(sampleCount) / clips.front()->rateHz;
    };
    for (const ClipPtr& clip : clips) {
        const Index blockSamples = clip->rateHz / 100;
        for (Index first = 0; first < clip->samples.size() && getSeconds() < minTrainingSeconds;
             first += blockSamples) {
            const auto block = clip->samples.segment(first, std::min(blockSamples, clip->samples.size() - first));
            sampleCount += block.isZero(0) ? 0 : block.size();
        }
    }
    return getSeconds();
}

} // namespace

bool hasTrainingDuration(const Clips& clips) {
    return measureAudibleSeconds(clips) >= minTrainingSeconds;
}

void requireTrainingDuration(const Clips& clips, Source source) {
    if (!hasTrainingDuration(clips)) {
        throw Error(clips.front()->origin.name,
                    std::format("the training {} is too short: it has {:.2f} s of sound, and at least {:g} s is needed",
                                source == Source::Speech ? "speech" : "noise",
                                std::floor(100 * measureAudibleSeconds(clips)) / 100, minTrainingSeconds));
    }
}

std::vector<std::string> findTrainingWarnings(const TrainingSet& training, Cache& cache,
                                              const TaskContext& taskContext) {
    std::vector<std::string> warnings = training.collectWarnings();
    for (const ClipPtr& clip : training.noise) {
        const auto speech = *cache.get<std::optional<TimeRange>>(
            makeCacheKey("speech", clip->id), [&] { return findSpeech(clip->samples, clip->rateHz, taskContext); });
        if (speech) {
            const double offsetSeconds = clip->origin.range.value_or(TimeRange()).startSeconds;
            warnings.push_back(std::format("{}: the training noise seems to hold speech at {:.1f} to {:.1f} s. The "
                                           "model learns to remove such speech, so use audio in which nobody speaks",
                                           clip->origin.name, offsetSeconds + speech->startSeconds,
                                           offsetSeconds + speech->endSeconds));
        }
    }
    return warnings;
}

std::optional<std::string> findTrainingOverlap(const ClipPtr& test, const TrainingSet& training, const Model& model,
                                               Cache& cache, const TaskContext& taskContext) {
    for (const auto* files : {&model.speechFiles, &model.noiseFiles}) {
        for (const TrainingFile& file : *files) {
            if (areOverlapping(*test, {.origin = file})) {
                return file.name;
            }
        }
    }
    const auto findByContent = [&] -> std::optional<std::string> {
        DuplicateAudioDetector finder;
        finder.addClip(test, taskContext);
        for (const ClipPtr& clip : std::array{training.speech, training.noise} | std::views::join) {
            if (finder.findDuplicate(*clip, taskContext)) {
                return clip->origin.name;
            }
        }
        return std::nullopt;
    };
    return *cache.get<std::optional<std::string>>(makeCacheKey("overlap", test->id, training), findByContent);
}

} // namespace sunder
