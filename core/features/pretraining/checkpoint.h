#pragma once

#include "core/methods/universal/pretrainer.h"

#include <filesystem>
#include <string>
#include <vector>

namespace sunder::pretraining {

struct LossRecord {
    int step = 0;
    double trainingLoss = 0; ///< the mean over the steps since the previous record
    double validationLoss = 0;
};

/// The state of a run, apart from the trainer's arrays.
struct RunState {
    universal::PretrainingOptions options;
    std::string corpusFingerprint;
    int completedStepCount = 0;
    std::vector<LossRecord> losses;
    double pendingLossSum = 0; ///< the sum of the training losses since the last record

    [[nodiscard]] int countPendingSteps() const {
        return completedStepCount - (losses.empty() ? 0 : losses.back().step);
    }
};

struct Checkpoint {
    RunState state;
    universal::Arrays arrays;
};

/// `directory`/`prefix`-000500.npz for a `step` of 500.
std::filesystem::path makeStepPath(const std::filesystem::path& directory, std::string_view prefix, int step);

/// Writes an .npz file atomically, and replaces an existing one. Throws Error.
void saveCheckpoint(const Checkpoint& checkpoint, const std::filesystem::path& file);

/// Throws an Error that names the file and the cause.
Checkpoint loadCheckpoint(const std::filesystem::path& file);

/// The checkpoint files in `directory`, in descending order of their steps.
std::vector<std::filesystem::path> listCheckpointFiles(const std::filesystem::path& directory);

} // namespace sunder::pretraining
