#pragma once

#include "core/features/listening/stimulus_source.h"
#include "core/features/listening/test_plan.h"

namespace sunder {

/// The target loudness of stimuli. It leaves headroom for speech peaks.
inline constexpr double stimulusLufs = -26;

/// Renders every stimulus once (aligned, of equal length and loudness, unclipped), and writes the stimuli and the plan
/// atomically to the new `directory`. The output is deterministic for a given `source` and `options`.
/// Throws Error if `source` does not support `options.kind` or exceeds a limit.
TestPlan buildListeningTest(const StimulusSource& source, const TestOptions& options,
                            const std::filesystem::path& directory, const TaskContext& taskContext = {});

/// Whether `note`, one of TestPlan::notes, says that an utterance is not in the test.
bool isOmissionNote(std::string_view note);

} // namespace sunder
