#pragma once

#include "core/pipeline/pipeline.h"

namespace sunder {

/// The maximum duration that is separated and displayed at once. Longer recordings are tuned on a segment.
constexpr double maxSegmentSeconds = 120;
constexpr double defaultSegmentSeconds = 30;

/// Limits the mixture recording or the test speech of `request` to a segment if it is too long. A recording's clean
/// reference gets the same time range, unless it has one. Reads files. Throws Error.
Request limitSegmentDuration(Request request, Pipeline& pipeline, const TaskContext& taskContext = {});

/// Returns the time ranges of `file` in `sources`, in list order.
std::vector<TimeRange> listTimeRanges(const std::vector<AudioFileRef>& sources, const std::filesystem::path& file);

/// Adds `range` of `file` to `sources`, merged with the ranges that it overlaps.
std::vector<AudioFileRef> addTimeRange(std::vector<AudioFileRef> sources, const std::filesystem::path& file,
                                       TimeRange range);

/// Rounding keeps the times short in project files and command lines. A negative time becomes 0.
TimeRange roundToMilliseconds(TimeRange range);

/// Returns one source for each of `ranges` of `file`.
std::vector<AudioFileRef> makeTimeRangeSources(const std::filesystem::path& file, std::span<const TimeRange> ranges);

/// Whether the time ranges of `sources` total minTrainingSeconds, or one source is a whole file, whose duration is not
/// known without decoding it. The ranges must not overlap.
bool mayHaveTrainingDuration(std::span<const AudioFileRef> sources);

/// Sets the test speech and test noise, where missing, by removing them from the training audio: the last 20% of each
/// source, and at most about 8 s. Throws Error if there is too little training audio.
Inputs holdOutTestAudio(Inputs inputs, int rateHz, Pipeline& pipeline, const TaskContext& taskContext = {});

} // namespace sunder
