#pragma once

#include "core/base/task_context.h"
#include "core/features/listening/test_plan.h"

namespace sunder {

/// Exports a test for webMUSHRA (Schoeffler et al. 2018) into the new `directory`, as configs/ID.yaml with the audio in
/// configs/resources/audio/ID. When copied into webMUSHRA's directory, it runs at ?config=ID.yaml. The export contains
/// no system or recording names: see OpaqueIds. Throws Error.
///
/// webMUSHRA has no preference page, so the two stimuli of a pair are concatenated.
void exportForWebMushra(const TestPlan& plan, const std::filesystem::path& directory,
                        const TaskContext& taskContext = {});

} // namespace sunder
