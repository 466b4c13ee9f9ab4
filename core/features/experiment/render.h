#pragma once

#include "core/features/experiment/plan.h"
#include "core/io/files.h"
#include "core/pipeline/snapshot.h"

namespace sunder {

// An experiment stores its models and the outputs of commands, but no other audio, which is quick to recompute.
// `directory` is its output directory and `plan` is readExperiment(directory).plan. These functions run no command.
// They throw Error if a model is missing, or if a corpus file is missing or has changed.

/// One test utterance in one noise at one SNR.
struct RenderedUtterance {
    MixturePtr mixture;            ///< includes the clean speech, the scaled noise and the sample rate
    std::vector<Signal> estimates; ///< the signals that were scored, by condition index
    /// By condition index: empty, or the reason why a system has no output. Its estimate is then empty.
    std::vector<std::string> failures;
};

/// `cell.condition` is ignored.
RenderedUtterance renderUtterance(const std::filesystem::path& directory, const ExperimentPlan& plan, CellIndex cell,
                                  int utterance, const TaskContext& taskContext = {});

/// Builds the request that reproduces one row of results.csv: the same mixture, the cell's model and its training
/// audio. The unprocessed mixture has no model. A test noise of several files is concatenated into one file in
/// `directory`. For a system, `Request::system` is a file in `directory` with its aligned output, never a command; it
/// throws Error if there is no output. Training pairs give no training audio, because their noise is in no file.
Request makeUtteranceRequest(const std::filesystem::path& directory, const ExperimentPlan& plan, const CellIndex& cell,
                             int utterance, const TaskContext& taskContext = {});

/// Writes each test mixture as float WAV, under the relative name by which a directory system is matched to it:
/// NOISE/SNRdB/UTTERANCE.wav, or UTTERANCE.wav for a paired corpus. Returns the file count.
std::size_t writeTestMixtures(const ExperimentPlan& plan, const std::filesystem::path& outputDirectory,
                              IfExists ifExists, const TaskContext& taskContext = {});

} // namespace sunder
