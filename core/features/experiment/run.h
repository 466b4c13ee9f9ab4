#pragma once

#include "core/base/error.h"
#include "core/external/system_runner.h"
#include "core/features/experiment/results.h"
#include "core/features/experiment/schedule.h"
#include "core/io/files.h"

namespace sunder {

/// The output directory contains other results or edited outputs, and replacing them was not requested.
class OutputConflictError : public Error {
public:
    using Error::Error;
};

struct RunRequest {
    std::filesystem::path directory;
    /// Applies if `directory` contains another experiment or an edited output. Replacing reuses identical cells.
    IfExists ifDifferent = IfExists::Fail;
    /// If set, only this shard is computed, and mergeExperiment() must write the tables and the report.
    std::optional<Shard> shard;
    /// Called after the manifest is written, before any `onCell`.
    std::function<void()> onStart;
    /// Called for each cell that finishes or is found in `directory`. Called on any thread, never concurrently.
    std::function<void(const CellIndex&, const CellResult&)> onCell;
    /// The commands that the user has typed, or has seen and confirmed. Never fill it from a file.
    std::vector<std::string> confirmedCommands;
};

/// Computes the missing cells, then writes the tables and the report. Finished cells survive any interruption, and a
/// resumed run produces byte-identical outputs. A system's failure affects only that utterance, which the next run
/// retries: see summarizeSystems(). Throws UnconfirmedCommandError, before it writes or runs anything, unless all of
/// listExperimentCommands() are confirmed; and Error.
ExperimentResults runExperiment(const ExperimentPlan& plan, const RunRequest& request,
                                const TaskContext& taskContext = {});

struct MergeRequest {
    std::filesystem::path directory;
    IfExists ifDifferent = IfExists::Fail;
    std::vector<std::filesystem::path> shardDirectories; ///< empty if all shards wrote to `directory`
};

/// Copies the shards' results to `request.directory`, and writes the tables and the report, without training or running
/// a command. Throws Error if a directory contains another experiment, or if a cell is in none of them.
ExperimentResults mergeExperiment(const ExperimentPlan& plan, const MergeRequest& request,
                                  const TaskContext& taskContext = {});

} // namespace sunder
