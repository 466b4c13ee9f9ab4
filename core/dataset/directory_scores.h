#pragma once

#include "core/metrics/score_files.h"
#include "core/statistics/statistics.h"

namespace sunder {

/// The scores of one estimate in a directory.
struct ScoredFileItem {
    std::string name; ///< the reference's path relative to its directory, without the extension
    std::filesystem::path estimate;
    std::filesystem::path reference;
    std::expected<FileScores, std::string> scores; ///< or the message of the item's failure
};

/// A mean over the items for which the value is defined, with Student's t interval. NaN where `count` is too small.
struct CountedMean {
    std::size_t count = 0;
    Interval interval;
};

struct MetricMeans {
    std::string key;
    std::string_view label;
    std::string_view unit;
    CountedMean estimate;
    CountedMean unprocessed;
    CountedMean improvement; ///< of the estimate over the unprocessed audio, paired by item
};

struct DirectoryScores {
    std::vector<ScoredFileItem> items; ///< sorted by name
    std::vector<MetricMeans> means;    ///< in the order of listNamedScores()
    bool hasUnprocessed = false;       ///< whether any item has scores of its unprocessed audio
    std::vector<std::filesystem::path> unmatchedEstimates;
    std::vector<std::filesystem::path> unmatchedReferences;
};

/// Calls scoreFiles() in parallel for the files that matchFilesByName() pairs. Each path of `directories` is a
/// directory or, if optional, empty. An item that lacks its mixture or noise reference is scored without it, with a
/// warning. Throws Error if no names match, if a match is ambiguous, or if the PESQ program fails its verification.
DirectoryScores scoreDirectories(const FilesToScore& directories, const TaskContext& taskContext = {});

} // namespace sunder
