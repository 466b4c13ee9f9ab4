#pragma once

#include "core/features/lessons/panel_kinds.h"
#include "core/pipeline/pipeline.h"

namespace sunder {

/// A student's recordings, which replace the demo audio.
struct UserAudio {
    static constexpr int minSeconds = 5;
    static constexpr int maxSeconds = 25; ///< audio beyond this duration is ignored

    std::optional<std::filesystem::path> speech;
    std::optional<std::filesystem::path> noise;

    bool operator==(const UserAudio&) const = default;
};

/// Returns the demo inputs, with each recording in `userAudio` split into disjoint training, validation and test
/// ranges. Throws Error if a recording is unreadable, silent or too short.
Inputs makeLessonInputs(Pipeline& pipeline, const UserAudio& userAudio, const TaskContext& taskContext = {});

/// One second: tones at 1000 and 1150 Hz, and clicks at 0.70 and 0.73 s.
ClipPtr synthesizeTonesAndClicks();

/// C, E and G one after another, then in two pairs and a chord. Each note has four harmonics.
ClipPtr synthesizeThreeNotePhrase();

/// For Speech and Noise, the clip is at most the first 4 seconds of that source's training audio.
ClipPtr loadLessonSound(LessonSound sound, Pipeline& pipeline, const Inputs& inputs,
                        const TaskContext& taskContext = {});

} // namespace sunder
