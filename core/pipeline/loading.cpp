// The Pipeline's stages that read files.
#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/io/hash.h"
#include "core/io/memory.h"
#include "core/io/model_file.h"
#include "core/pipeline/cache_keys.h"
#include "core/pipeline/pipeline.h"

#include <sys/stat.h>

namespace sunder {
namespace {

/// A key that changes whenever `file` does, even if its modification time is restored.
std::string makeFileVersionKey(const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) {
        throw Error(file, "cannot be read (" + std::generic_category().message(errno) + ")");
    }
    if (!S_ISREG(status.st_mode)) {
        throw Error(file, "is not a regular file");
    }
    std::string key = file.string();
    for (const auto number : {static_cast<long>(status.st_dev), static_cast<long>(status.st_ino), status.st_size,
                              status.st_ctim.tv_sec, status.st_ctim.tv_nsec}) {
        key += '/' + std::to_string(number);
    }
    return key;
}

void requireAudibleClip(const std::filesystem::path& file, const Clip& clip) {
    if (clip.samples.isZero(0)) {
        throw Error(file, clip.origin.range ? "is silent in the chosen time range" : "is silent");
    }
}

} // namespace

std::string Pipeline::hashFile(const std::filesystem::path& file, const TaskContext& taskContext) {
    return *cache_.get<std::string>(
        makeFileVersionKey(file), [&] { return computeFileSha256(file, taskContext); }, &std::string::size);
}

ClipPtr Pipeline::loadClip(const AudioFileRef& source, int rateHz, const TaskContext& taskContext) {
    const std::string decodingKey = source.range
                                        ? makeCacheKey(rateHz, source.range->startSeconds, source.range->endSeconds)
                                        : makeCacheKey(rateHz);
    const auto decode = [&] {
        DecodedAudio decoded = readMono(source.path, rateHz, source.range, taskContext);
        const std::string hash = hashFile(source.path, taskContext);
        return Clip{.id = hash + decodingKey,
                    .origin = {source.path.filename().string(), hash, source.range},
                    .rateHz = rateHz,
                    .samples = decoded.audio.samples.col(0),
                    .warning = std::move(decoded.warning)};
    };
    return cache_.get<Clip>(makeFileVersionKey(source.path) + decodingKey, decode,
                            [](const Clip& clip) { return getByteSize(clip.samples); });
}

Clips Pipeline::loadClips(std::span<const AudioFileRef> sources, int rateHz, const TaskContext& taskContext) {
    const std::vector<AudioFileRef> files = expandDirectories(sources);
    Clips clips(files.size());
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(files.size());
    const std::uint64_t uncheckedBytes = getMemoryLimit() / 4;
    std::atomic<std::uint64_t> bytes = 0;
    parallelFor(std::ssize(files), [&](Index i) {
        clips[i] = loadClip(files[i], rateHz, taskContexts[i].withoutProgress());
        if (const std::uint64_t total = bytes += getByteSize(clips[i]->samples); total > uncheckedBytes) {
            requireMemory(2 * total, "Holding the audio up to " + files[i].path.string(), "Use less audio");
        }
        taskContexts[i].reportProgress("Reading audio", 1);
    });
    return clips;
}

TrainingSet Pipeline::loadTrainingSet(const Inputs& inputs, int rateHz, const TaskContext& taskContext) {
    // One list, so that a long noise recording is decoded in parallel with the speech files.
    std::vector<AudioFileRef> files = expandDirectories(inputs.noise);
    const Index noiseFileCount = std::ssize(files);
    files.append_range(expandDirectories(inputs.speech));
    const Clips clips = loadClips(files, rateHz, taskContext);
    for (std::size_t i = 0; i < files.size(); ++i) {
        requireAudibleClip(files[i].path, *clips[i]);
    }
    return {.speech = {clips.begin() + noiseFileCount, clips.end()},
            .noise = {clips.begin(), clips.begin() + noiseFileCount}};
}

MixturePtr Pipeline::loadMixture(const Inputs& inputs, const Settings& settings, const TaskContext& taskContext) {
    if (!inputs.hasMixtureInputs()) {
        return nullptr;
    }
    const auto loadOptionalClip = [&](const std::optional<AudioFileRef>& source) {
        return source ? loadClip(*source, resolveRateHz(settings), taskContext.withoutProgress()) : nullptr;
    };
    const auto measureBytes = [](const Mixture& mixture) {
        return getByteSize(mixture.samples) * (mixture.scorer ? 12 : 1);
    };
    const ClipPtr speech = loadOptionalClip(inputs.testSpeech);
    if (const ClipPtr recording = loadOptionalClip(inputs.mixture)) {
        return cache_.get<Mixture>(
            makeCacheKey(recording->origin.name, recording->id, speech ? speech->id : ""),
            [&] { return makeRecordedMixture(*recording, speech.get()); }, measureBytes);
    }
    const ClipPtr noise = loadOptionalClip(inputs.testNoise);
    const double offset = inputs.testNoiseOffsetSeconds;
    return cache_.get<Mixture>(
        makeCacheKey(speech->origin.name, speech->id, noise->id, settings.snrDb, offset),
        [&] { return mixAtSnr(*speech, *noise, settings.snrDb, offset); }, measureBytes);
}

ModelPtr Pipeline::loadModel(const std::filesystem::path& file) {
    return cache_.get<Model>(
        makeFileVersionKey(file), [&] { return sunder::loadModel(file); },
        [&](const Model&) { return std::filesystem::file_size(file); });
}

} // namespace sunder
