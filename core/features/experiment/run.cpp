#include "core/features/experiment/run.h"

#include "core/base/error.h"
#include "core/features/experiment/cell_runner.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/manifest.h"
#include "core/features/experiment/outputs.h"
#include "core/features/experiment/store.h"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Whether the cell has been scored without a failure of its system.
bool isCellFinal(const std::optional<CellResult>& result) {
    return result && result->systemLog.failures.empty();
}

/// Reads the plan in `directory`. A system that is unfinished or has failed takes its fingerprint from `later`, because
/// repairing it is the expected next step, and not a different experiment.
ExperimentPlan readPlanForComparison(const fs::path& directory, const ExperimentPlan& later) {
    const ExperimentPlan stored = readPlan(directory);
    const ExperimentStore store(directory, stored);
    ExperimentPlan plan = stored;
    for (const CellIndex& cell : stored.cells()) {
        Condition& condition = plan.conditions[cell.condition];
        const auto found = std::ranges::find(later.conditions, condition.key, &Condition::key);
        if (found != later.conditions.end() && found->systemFingerprint != condition.systemFingerprint &&
            !isCellFinal(store.findResult(cell))) {
            condition.systemFingerprint = found->systemFingerprint;
        }
    }
    return plan;
}

void requireConfirmedCommands(const ExperimentPlan& plan, const RunRequest& request) {
    for (const std::string& command : listExperimentCommands(plan.options)) {
        if (!std::ranges::contains(request.confirmedCommands, command)) {
            throw UnconfirmedCommandError("The experiment was not run, because this command has not been confirmed: " +
                                          command);
        }
    }
}

void verifyPesqProgram(const ExperimentPlan& plan, const TaskContext& taskContext) {
    constexpr std::size_t maxCandidateCount = 16;
    if (plan.options.pesq.command.empty()) {
        return;
    }
    const int rateHz = plan.options.settings.rateHz;
    const Splits& splits = plan.corpus.speech;
    const std::span candidates(splits.valid.empty() ? splits.test : splits.valid);
    const Clips speech =
        loadRecordings(candidates.first(std::min(candidates.size(), maxCandidateCount)), rateHz, taskContext);
    const ClipPtr longest =
        std::ranges::max(speech, {}, [](const ClipPtr& clip) { return clip->samples.isZero(0) ? 0 : clip->seconds(); });
    plan.options.pesq.verify(longest->samples.head(std::min<Index>(longest->samples.size(), 10 * rateHz)), rateHz,
                             taskContext);
}

/// Describes what writing the results of `plan` to `directory` would overwrite. Empty if there is no conflict.
std::string describeOutputConflict(const fs::path& directory, const ExperimentPlan& plan) {
    if (fs::exists(directory / manifestName)) {
        try {
            const std::string difference = describePlanDifferences(readPlanForComparison(directory, plan), plan);
            return difference.empty() ? "" : "contains an experiment that differs in " + difference;
        } catch (const Error& error) {
            return std::string("contains an experiment that cannot be read (") + error.what() + ")";
        }
    }
    for (const std::string_view name : outputNames) {
        if (fs::exists(directory / name)) {
            return "already contains a " + std::string(name);
        }
    }
    return {};
}

void prepareOutputDirectory(const fs::path& directory, const ExperimentPlan& plan, IfExists ifDifferent) {
    createDirectory(directory);
    if (const std::string conflict = describeOutputConflict(directory, plan); !conflict.empty()) {
        if (ifDifferent == IfExists::Fail) {
            throw OutputConflictError(directory,
                                      conflict + ". Choose another directory, or replace it (--force), which reuses "
                                                 "all identical results");
        }
        for (const std::string_view name : outputNames) {
            fs::remove(directory / name);
        }
    }
    writeFile(directory / manifestName, serializeManifest(plan), IfExists::Replace);
    ExperimentStore(directory, plan).createSubdirectories();
}

void writeOutputsOrThrow(const fs::path& directory, const ExperimentResults& results, IfExists ifEdited,
                         const TaskContext& taskContext) {
    if (const std::vector<std::string> edited = writeOutputs(directory, results, ifEdited, taskContext);
        !edited.empty()) {
        throw OutputConflictError(directory,
                                  "has edited files, which were not replaced: " + boost::join(edited, ", ") +
                                      ". Rename them, or replace them (--force). All other outputs were written");
    }
}

} // namespace

ExperimentResults runExperiment(const ExperimentPlan& plan, const RunRequest& request, const TaskContext& taskContext) {
    requireConfirmedCommands(plan, request);
    verifyPesqProgram(plan, taskContext.withoutProgress());
    prepareOutputDirectory(request.directory, plan, request.ifDifferent);
    if (request.onStart) {
        request.onStart();
    }
    const ExperimentStore store(request.directory, plan);
    std::vector<CellIndex> pending;
    for (const CellIndex& cell : listShardCells(plan, request.shard.value_or(Shard()))) {
        taskContext.throwIfCancelled();
        if (const auto result = store.findResult(cell); !isCellFinal(result)) {
            pending.push_back(cell);
        } else if (request.onCell) {
            request.onCell(cell, *result);
        }
    }
    constexpr double computationFraction = 0.99;
    computeCells(plan, pending, request, taskContext.makeSubrange(0, computationFraction));
    ExperimentResults results = collectResults(request.directory, plan, taskContext);
    if (!request.shard) {
        writeOutputsOrThrow(request.directory, results, request.ifDifferent,
                            taskContext.makeSubrange(computationFraction, 1));
    }
    return results;
}

ExperimentResults mergeExperiment(const ExperimentPlan& plan, const MergeRequest& request,
                                  const TaskContext& taskContext) {
    for (const fs::path& other : request.shardDirectories) {
        if (const std::string difference = describePlanDifferences(plan, readPlan(other)); !difference.empty()) {
            throw Error(other, "is a shard of another experiment, which differs in " + difference);
        }
    }
    prepareOutputDirectory(request.directory, plan, request.ifDifferent);
    const ExperimentStore store(request.directory, plan);
    for (const fs::path& other : request.shardDirectories) {
        const ExperimentStore shardStore(other, plan);
        store.copySystemCacheFrom(shardStore, taskContext);
        for (const CellIndex& cell : plan.cells()) {
            taskContext.throwIfCancelled();
            store.copyCellFrom(shardStore, cell);
        }
    }
    ExperimentResults results = collectResults(request.directory, plan, taskContext);
    writeOutputsOrThrow(request.directory, results, request.ifDifferent, taskContext);
    return results;
}

} // namespace sunder
