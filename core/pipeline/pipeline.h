#pragma once

#include "core/external/system_runner.h"
#include "core/pipeline/cache.h"
#include "core/pipeline/model_cache.h"
#include "core/pipeline/snapshot.h"

namespace sunder {

/// The cached stages from files to scores. Every result depends on its arguments and the files' contents alone.
/// Thread-safe. Bad input throws Error, and a stop request throws Cancelled.
class Pipeline {
public:
    static constexpr std::size_t defaultCacheBytes = std::size_t{1} << 30U;

    explicit Pipeline(std::size_t cacheBytes = defaultCacheBytes) : cache_(cacheBytes) {}

    /// Runs every stage that the request's inputs allow.
    SnapshotPtr run(const Request& request, const TaskContext& taskContext = {}, const TrainingObserver& observer = {});

    /// Whether run() would find its model without training. It may read files, so keep it off the GUI thread.
    bool hasCachedModel(const Request& request, const TaskContext& taskContext = {});

    /// Decodes one file. A file that has changed on disk is decoded again.
    ClipPtr loadClip(const AudioFileRef& source, int rateHz, const TaskContext& taskContext = {});

    /// Decodes files and directories.
    Clips loadClips(std::span<const AudioFileRef> sources, int rateHz, const TaskContext& taskContext = {});

    /// Decodes the training audio. A silent file is refused.
    TrainingSet loadTrainingSet(const Inputs& inputs, int rateHz, const TaskContext& taskContext = {});

    /// The mixture that `inputs` describe, or null.
    MixturePtr loadMixture(const Inputs& inputs, const Settings& settings, const TaskContext& taskContext = {});

    /// Reads a model file. One that has changed on disk is read again.
    ModelPtr loadModel(const std::filesystem::path& file);

    /// A file's SHA-256, read once until the file changes.
    std::string hashFile(const std::filesystem::path& file, const TaskContext& taskContext = {});

    /// Trains the parts of the model that are not cached. `observer` is notified only of those.
    ModelPtr train(const TrainingSet& training, const Settings& settings, const TaskContext& taskContext = {},
                   const TrainingObserver& observer = {});

    /// The number of dictionaries that this pipeline has trained.
    [[nodiscard]] int getTrainedDictionaryCount() const { return models_.getTrainedDictionaryCount(); }

    /// The aligned output of `request.system` for `mixture`, which `request.inputs` describe. It throws as
    /// SystemRunner::computeOutput() does.
    std::shared_ptr<const SystemOutput> computeSystemOutput(const Request& request, const Mixture& mixture,
                                                            const TaskContext& taskContext = {});

    /// Runs the external systems of requests. A command runs only after it was confirmed there.
    SystemRunner& systemRunner() { return systemRunner_; }

    /// For stages built on these, so that all share one memory limit.
    Cache& cache() { return cache_; }

private:
    /// Adds the separation and the scores. `modelKey` identifies the arrays of the snapshot's model.
    void addSeparation(Snapshot& snapshot, const SeparationConfig& config, const std::string& modelKey,
                       const TaskContext& taskContext);

    /// The same for an external system, given the spectra. Returns the warnings about its output.
    std::vector<std::string> addSystemSeparation(Snapshot& snapshot, const TaskContext& taskContext);

    /// The warnings about the audio of a snapshot that is otherwise complete.
    std::vector<std::string> findWarnings(const Snapshot& snapshot, int rateHz, const TaskContext& taskContext);

    Cache cache_;
    ModelCache models_{cache_};
    SystemRunner systemRunner_;
};

} // namespace sunder
