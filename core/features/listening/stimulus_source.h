#pragma once

#include "core/external/system_runner.h"
#include "core/features/listening/test_plan.h"
#include "core/pipeline/snapshot.h"

namespace sunder {

class Pipeline;

/// The output of every system for one utterance.
struct SystemOutputs {
    std::string name;
    std::optional<Signal> reference; ///< the clean speech
    std::vector<Signal> systems;
    std::vector<std::string> notes;
    std::string noise; ///< empty if unknown
    double snrDb = NAN;
    std::string failure; ///< if set, the utterance is left out for this cause, and only `name` is valid
};

/// The audio input of buildListeningTest(). All audio is mono at `rateHz`, and is loaded one utterance at a time.
struct StimulusSource {
    std::vector<std::string> systems;
    int rateHz = 0;
    bool hasReference = false; ///< true only if every utterance has a reference
    bool needsAlignment = false;
    int utteranceCount = 0;
    std::function<SystemOutputs(int utterance, const TaskContext& taskContext)> loadOutputs;
    std::vector<std::string> notes;
    std::vector<std::string> trainingData; ///< a description for each system, or empty if unknown
};

/// Longer recordings are truncated to this duration.
inline constexpr double maxRecordingSeconds = 120;

// The functions below run on the calling thread, and throw Error on failure.

struct SystemFiles {
    std::string name; ///< defaults to deriveSystemName(path)
    std::filesystem::path path;
};

/// Returns the directory name, or the file name without its extension.
std::string deriveSystemName(const std::filesystem::path& path);

/// Each path is a file, or a directory whose files are matched by name without the extension. For the stems that
/// `sunder-cli separate` writes, NAME.speech matches NAME and NAME.noise is ignored.
StimulusSource makeFileStimulusSource(const std::optional<std::filesystem::path>& reference,
                                      std::vector<SystemFiles> systems);

/// Adds `commands` as systems. Their input is the last system of `source`, which remains a system if `includeMixture`
/// is set. `runner` must outlive the result.
StimulusSource addCommandSystems(StimulusSource source, std::vector<ExternalSystem> commands, bool includeMixture,
                                 const SystemRunner& runner);

/// A method or an external system.
struct PinnedSystem {
    std::string name;
    Request request;
};

/// Returns a pin that applies `system` to the mixtures of `mixtureRequest`.
PinnedSystem makeExternalSystemPin(Request mixtureRequest, ExternalSystem system);

/// Returns the distinct commands of `pins` that `runner` would refuse.
std::vector<std::string> listUnconfirmedPinCommands(std::span<const PinnedSystem> pins, const SystemRunner& runner);

struct PinnedSourceOptions {
    std::vector<PinnedSystem> pins;
    /// Files and directories of clean speech. Each file is mixed with the first pin's test noise to add one utterance.
    std::vector<std::filesystem::path> additionalSpeech;
    bool includeMixture = true;                     ///< adds the unprocessed mixture as a system
    int maxUtteranceCount = listeningLimits::items; ///< if there are more mixtures, this many are sampled with `seed`
    std::uint64_t seed = 1;
};

/// Applies every pin to every distinct mixture of the pins and of their test sets. `pipeline` must outlive the result.
/// Loading throws UnconfirmedCommandError for a command that its runner has not confirmed.
StimulusSource makePinnedStimulusSource(Pipeline& pipeline, const PinnedSourceOptions& pinned,
                                        const TaskContext& taskContext = {});

struct ExperimentSourceOptions {
    std::filesystem::path directory;
    std::vector<std::string> conditions; ///< condition keys; empty selects all
    int utteranceCount = 8;
    std::uint64_t seed = 1;
};

/// Samples test utterances at random, distributed evenly over the experiment's completed noises and SNRs. It
/// uses the stored outputs of commands, and runs none.
StimulusSource makeExperimentStimulusSource(const ExperimentSourceOptions& experiment,
                                            const TaskContext& taskContext = {});

} // namespace sunder
