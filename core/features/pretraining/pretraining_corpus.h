#pragma once

#include "core/base/task_context.h"
#include "core/features/pretraining/clip_pool.h"

#include <filesystem>
#include <string>

namespace sunder::pretraining {

/// `speech` is never empty, and neither are both of `noise` and `pairedNoise`.
struct CorpusSplit {
    ClipPool speech; ///< includes the clean files of the pairs
    ClipPool noise;
    ClipPool pairedNoise; ///< each noisy file minus its clean file
    ClipPool music;
};

struct PretrainingCorpus {
    CorpusSplit training;
    CorpusSplit validation;
    std::string fingerprint; ///< a hash of the files' relative paths and sample counts
    std::vector<std::string> warnings;
};

/// Decodes, in parallel, `directory`/{train,valid}/{speech,noise,music}/GROUP/FILES and
/// `directory`/{train,valid}/pairs/GROUP/{clean,noisy}/FILES. Silent files are skipped with a warning. Throws an Error
/// that names a missing part, an unreadable file or an unmatched pair, or if the audio exceeds the memory limit.
PretrainingCorpus loadPretrainingCorpus(const std::filesystem::path& directory, const TaskContext& taskContext = {});

} // namespace sunder::pretraining
