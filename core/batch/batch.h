#pragma once

#include "core/batch/stem_files.h"

namespace sunder {

struct BatchItem {
    AudioFileRef input;
    StemPaths stems;
    StemReport report;
    std::string error; ///< empty, or the cause of the failure with the file name
};

struct BatchRequest {
    std::vector<AudioFileRef> inputs; ///< files, time ranges and directories
    std::filesystem::path outputDirectory;
    StemOptions options;
    /// Called as each item ends, on any thread, one call at a time.
    std::function<void(const BatchItem&)> onItem;
    bool writesNoise = true; ///< whether the noise stem is written as well as the speech stem
    /// Files that no stem replaces, in addition to the inputs, such as the noise that the model was adapted to.
    std::vector<AudioFileRef> protectedFiles;
};

/// Lists the items of a batch in the inputs' order. Subdirectories are mirrored in the output directory, and inputs
/// with equal names get longer output names. Stems from an earlier run are not taken as input. A path that gives no
/// audio is a failed item.
std::vector<BatchItem> planBatch(const BatchRequest& request);

/// Separates the planned items, several at a time. An item that fails does not stop the others.
/// Throws Error only if the output directory cannot be created. After Cancelled, the finished stems remain.
std::vector<BatchItem> separateBatch(const Separator& separator, const BatchRequest& request,
                                     const TaskContext& taskContext = {});

} // namespace sunder
