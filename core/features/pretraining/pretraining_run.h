#pragma once

#include "core/base/task_context.h"
#include "core/features/pretraining/checkpoint.h"

#include <functional>

namespace sunder::pretraining {

struct RunOptions {
    std::filesystem::path corpusDirectory; ///< see loadPretrainingCorpus()
    std::filesystem::path outputDirectory;
    universal::PretrainingOptions training;
    int checkpointIntervalSteps = 500;
};

/// The functions are called on the thread that calls runPretraining().
struct RunObserver {
    std::function<void(std::string_view)> onNote = [](std::string_view) {};
    std::function<void(std::string_view)> onWarning = [](std::string_view) {};

    /// Called after an interval's files are written. `stepsPerSecond` excludes the time for validation.
    std::function<void(const LossRecord&, double stepsPerSecond)> onInterval = [](const LossRecord&, double) {};
};

struct RunResult {
    std::filesystem::path modelFile;
    int resumedStepCount = 0; ///< the steps that earlier runs had completed
    std::vector<LossRecord> losses;
};

/// Trains a Universal model, or resumes from the newest readable checkpoint in the output directory. After each
/// interval and after the last step, it validates and writes model-STEP.npz, checkpoint-STEP.npz and losses.csv. It
/// ends by writing universal.npz. After a stop request, it writes a checkpoint and throws Cancelled. Throws Error if
/// the checkpoint has another seed, another corpus or more steps than `options`, or if a loss is not finite.
RunResult runPretraining(const RunOptions& options, const RunObserver& observer = {},
                         const TaskContext& taskContext = {});

} // namespace sunder::pretraining
