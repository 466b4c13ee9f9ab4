#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"
#include "core/model/config.h"
#include "core/pipeline/cache.h"

#include <atomic>

namespace sunder {

/// Runs a method's trainer, and caches each step under the configuration that the step reads: the frames, each
/// dictionary or whole model, and the protection. Threads that need the same training share it. Thread-safe.
class ModelCache {
public:
    /// `cache` must outlive this object.
    explicit ModelCache(Cache& cache) : cache_(cache) {}

    /// Trains the parts that are not cached. `observer` is notified only of those. Throws Error if a required source is
    /// missing, silent or too short, or if the training exceeds the memory limit.
    Model getModel(const TrainingSet& training, const ResolvedSettings& settings, const TaskContext& taskContext = {},
                   const TrainingObserver& observer = {});

    /// Whether getModel() would neither train nor adapt anything.
    [[nodiscard]] bool contains(const TrainingSet& training, const TrainingConfig& config) const;

    [[nodiscard]] int getTrainedDictionaryCount() const { return trainedDictionaryCount_; }

private:
    class Training;

    Cache& cache_;
    std::atomic<int> trainedDictionaryCount_ = 0;
};

} // namespace sunder
