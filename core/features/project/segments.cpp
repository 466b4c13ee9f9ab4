#include "core/features/project/segments.h"

#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/base/cache_key.h"
#include "core/base/error.h"
#include "core/pipeline/training_checks.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

namespace sunder {
namespace fs = std::filesystem;
namespace {

bool isTooLong(const AudioFileRef& source, Pipeline& pipeline, const TaskContext& taskContext) {
    if (source.range) {
        return source.range->endSeconds - source.range->startSeconds > maxSegmentSeconds + 1e-6;
    }
    // The length in the header can be wrong, so try to decode a sample beyond the limit.
    const auto probe = [&] {
        AudioReader reader(source.path, taskContext.stopToken);
        reader.skip(static_cast<Index>(maxSegmentSeconds * reader.rateHz()));
        return reader.read(1).rows() > 0;
    };
    return *pipeline.cache().get<bool>(
        makeCacheKey("too long", pipeline.hashFile(source.path, taskContext.withoutProgress())), probe);
}

/// Removes and returns the end of the last file in `training`, or that whole file if it is short enough.
AudioFileRef takeTestAudio(std::vector<AudioFileRef>& training, std::string_view name, int rateHz, Pipeline& pipeline,
                           const TaskContext& taskContext) {
    constexpr double maxSeconds = 8;
    constexpr double minSeconds = 0.25;
    training = expandDirectories(training);
    const Clips clips = pipeline.loadClips(training, rateHz, taskContext);
    double totalSeconds = 0;
    for (const ClipPtr& clip : clips) {
        totalSeconds += clip->seconds();
    }
    const double targetSeconds = std::min(maxSeconds, totalSeconds / 5);
    if (targetSeconds < minSeconds) {
        throw Error(std::format("There is too little training {0} to hold some out. Choose the test {0}.", name));
    }

    AudioFileRef last = training.back();
    const double lastSeconds = clips.back()->seconds();
    if (lastSeconds <= 1.5 * targetSeconds) {
        training.pop_back();
        return last;
    }
    const auto floorToMilliseconds = [](double seconds) { return std::floor(seconds * 1000) / 1000; };
    const double start = last.range ? last.range->startSeconds : 0;
    const double splitSeconds = floorToMilliseconds(start + lastSeconds - targetSeconds);
    training.back().range = {start, splitSeconds};
    return {last.path, TimeRange{splitSeconds, floorToMilliseconds(start + lastSeconds)}};
}

} // namespace

Request limitSegmentDuration(Request request, Pipeline& pipeline, const TaskContext& taskContext) {
    Inputs& inputs = request.inputs;
    if (!inputs.hasMixtureInputs()) {
        return request;
    }
    AudioFileRef& displayedFile = inputs.mixture ? *inputs.mixture : *inputs.testSpeech;
    if (isTooLong(displayedFile, pipeline, taskContext)) {
        const double start = displayedFile.range ? displayedFile.range->startSeconds : 0;
        displayedFile.range = {start, start + (displayedFile.range ? maxSegmentSeconds : defaultSegmentSeconds)};
    }
    if (inputs.mixture && inputs.testSpeech && !inputs.testSpeech->range) {
        inputs.testSpeech->range = inputs.mixture->range;
    }
    return request;
}

std::vector<TimeRange> listTimeRanges(const std::vector<AudioFileRef>& sources, const fs::path& file) {
    std::vector<TimeRange> ranges;
    for (const AudioFileRef& source : sources) {
        if (source.path == file && source.range) {
            ranges.push_back(*source.range);
        }
    }
    return ranges;
}

std::vector<AudioFileRef> addTimeRange(std::vector<AudioFileRef> sources, const fs::path& file, TimeRange range) {
    const auto overlaps = [&file, added = range](const AudioFileRef& source) {
        return source.path == file && source.range && source.range->startSeconds <= added.endSeconds &&
               added.startSeconds <= source.range->endSeconds;
    };
    for (const AudioFileRef& source : sources | std::views::filter(overlaps)) {
        range = {std::min(range.startSeconds, source.range->startSeconds),
                 std::max(range.endSeconds, source.range->endSeconds)};
    }
    std::erase_if(sources, overlaps);
    // Insert in time order, so that the result is independent of the order in which ranges are added.
    const auto later = std::ranges::find_if(sources, [&](const AudioFileRef& source) {
        return source.path == file && source.range && source.range->startSeconds > range.startSeconds;
    });
    sources.insert(later, {file, range});
    return sources;
}

TimeRange roundToMilliseconds(TimeRange range) {
    const auto round = [](double seconds) { return std::round(std::max(0.0, seconds) * 1000) / 1000; };
    return {round(range.startSeconds), round(range.endSeconds)};
}

std::vector<AudioFileRef> makeTimeRangeSources(const fs::path& file, std::span<const TimeRange> ranges) {
    std::vector<AudioFileRef> sources;
    sources.reserve(ranges.size());
    for (const TimeRange& range : ranges) {
        sources.push_back({file, range});
    }
    return sources;
}

bool mayHaveTrainingDuration(std::span<const AudioFileRef> sources) {
    double totalSeconds = 0;
    for (const AudioFileRef& source : sources) {
        totalSeconds += source.range ? source.range->endSeconds - source.range->startSeconds : minTrainingSeconds;
    }
    return totalSeconds >= minTrainingSeconds - 1e-9;
}

Inputs holdOutTestAudio(Inputs inputs, int rateHz, Pipeline& pipeline, const TaskContext& taskContext) {
    if (!inputs.testSpeech && inputs.testItems.empty()) {
        inputs.testSpeech = takeTestAudio(inputs.speech, "speech", rateHz, pipeline, taskContext.makeSubrange(0, 0.5));
    }
    if (!inputs.testNoise) {
        inputs.testNoise = takeTestAudio(inputs.noise, "noise", rateHz, pipeline, taskContext.makeSubrange(0.5, 1));
    }
    return inputs;
}

} // namespace sunder
