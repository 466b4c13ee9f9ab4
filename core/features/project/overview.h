#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <filesystem>
#include <memory>
#include <span>

namespace sunder {

/// A mono downmix of a recording of any length, for display and playback in bounded memory.
struct Overview {
    static constexpr int rateHz = 16000;
    static constexpr int windowSamples = 512;
    static constexpr Index maxColumns = 32768;

    /// Has one row per bin and at most maxColumns columns. Each column is the maximum over `framesPerColumn` STFT
    /// frames, which preserves transients.
    Matrix magnitudes;
    Index framesPerColumn = 1;

    /// Memory-mapped from an unlinked file, so only the pages that are played are read.
    std::shared_ptr<const float> samples;
    Index length = 0;
    float peak = 0;

    std::string warning; ///< the decoder's warning, or empty

    [[nodiscard]] double seconds() const { return static_cast<double>(length) / rateHz; }
};

/// Decodes `file` once. The samples use 230 MB per hour of audio in `temporaryDirectory` until they are released.
/// Throws Error.
Overview makeOverview(const std::filesystem::path& file, const std::filesystem::path& temporaryDirectory,
                      const TaskContext& taskContext = {}, Index maxColumns = Overview::maxColumns);

} // namespace sunder
