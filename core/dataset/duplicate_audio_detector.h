#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"

#include <unordered_map>

namespace sunder {

/// Detects audio that duplicates a clip added earlier: a copy, an excerpt or an overlapping segment, in any lossless
/// format and at any level. Two clips are duplicates if, once aligned, they match over their whole overlap.
class DuplicateAudioDetector {
public:
    /// Indexes `clip` and retains it.
    void addClip(ClipPtr clip, const TaskContext& taskContext = {});

    /// Returns the index, in insertion order, of a clip that shares audio with `clip`. Concurrent calls are safe.
    [[nodiscard]] std::optional<std::size_t> findDuplicate(const Clip& clip, const TaskContext& taskContext = {}) const;

private:
    struct LandmarkPosition {
        std::size_t clipIndex;
        Index sampleIndex;
    };

    Clips clips_;
    std::unordered_map<std::uint64_t, LandmarkPosition> landmarks_;
};

} // namespace sunder
