#include "app/session/experiment_controller.h"

#include "core/features/experiment/outputs.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/run.h"

namespace sunder {
namespace {

/// The part of the progress range that corpus validation takes.
constexpr double corpusValidationFraction = 0.01;

} // namespace

ExperimentController::ExperimentController(SystemRunner& systemRunner) : systemRunner_(systemRunner) {
    connect(&runner_, &JobRunner::progressed, this, &ExperimentController::reportProgress);
    connect(&runner_, &JobRunner::busyChanged, this, &ExperimentController::busyChanged);
    connect(&runner_, &JobRunner::failed, this, &ExperimentController::failed);
    connect(&utteranceRunner_, &JobRunner::failed, this, &ExperimentController::failed);
}

std::vector<std::string> ExperimentController::listUnconfirmedCommands(const ExperimentOptions& options) const {
    std::vector<std::string> commands = listExperimentCommands(options);
    std::erase_if(commands, [this](const std::string& command) { return systemRunner_.isConfirmed(command); });
    return commands;
}

void ExperimentController::confirmCommands(const std::vector<std::string>& commands) {
    for (const std::string& command : commands) {
        if (!command.empty()) {
            systemRunner_.confirmCommand(command);
        }
    }
}

void ExperimentController::startRun(const ExperimentOptions& options, const std::filesystem::path& outputDirectory) {
    requestedOptions_ = options;
    requestedDirectory_ = outputDirectory;
    startRunJob(IfExists::Fail);
}

void ExperimentController::restartReplacingOutputs() {
    startRunJob(IfExists::Replace);
}

void ExperimentController::startRunJob(IfExists ifDifferent) {
    computationTimer_.invalidate();
    Q_EMIT progressed(tr("Checking the corpus"), 0);
    std::vector<std::string> confirmedCommands = listExperimentCommands(requestedOptions_);
    std::erase_if(confirmedCommands,
                  [this](const std::string& command) { return !systemRunner_.isConfirmed(command); });
    const auto work = [this, ifDifferent, confirmedCommands, options = requestedOptions_,
                       directory = requestedDirectory_](const TaskContext& taskContext,
                                                        const JobRunner::Post& post) -> QString {
        const ExperimentPlan plan = planExperiment(options, taskContext.makeSubrange(0, corpusValidationFraction));
        const auto onStart = [&] { post([this, plan, directory] { replaceResults({.plan = plan}, directory); }); };
        const auto onCell = [&](const CellIndex& cell, const CellResult& result) {
            post([this, cell, result] { addCellResult(cell, result); });
        };
        try {
            runExperiment(plan,
                          {.directory = directory,
                           .ifDifferent = ifDifferent,
                           .onStart = onStart,
                           .onCell = onCell,
                           .confirmedCommands = confirmedCommands},
                          taskContext.makeSubrange(corpusValidationFraction, 1));
        } catch (const OutputConflictError& conflict) {
            return QString::fromUtf8(conflict.what());
        }
        return {};
    };
    runner_.start(work, [this](const QString& conflictMessage) { Q_EMIT runFinished(conflictMessage); });
}

void ExperimentController::loadResults(const std::filesystem::path& outputDirectory) {
    runner_.start(
        [outputDirectory](const TaskContext& taskContext) { return readExperiment(outputDirectory, taskContext); },
        [this, outputDirectory](ExperimentResults results) {
            const ExperimentOptions options = results.plan.options;
            replaceResults(std::move(results), outputDirectory);
            Q_EMIT optionsLoaded(options);
        });
}

void ExperimentController::openUtterance(const CellIndex& cell, int utterance) {
    utteranceRunner_.start(
        [cell, utterance, directory = outputDirectory_, plan = results_.plan](const TaskContext& taskContext) {
            return makeUtteranceRequest(directory, plan, cell, utterance, taskContext);
        },
        [this](const Request& request) { Q_EMIT utteranceRequestReady(request); });
}

void ExperimentController::selectScoreColumn(int column) {
    selectedColumn_ = column;
    updateSummary();
}

std::filesystem::path ExperimentController::requireReportFile() const {
    std::filesystem::path file = outputDirectory_ / reportName;
    if (!std::filesystem::exists(file)) {
        throw Error(file, "does not exist. Press Run to write it from the saved results");
    }
    return file;
}

bool ExperimentController::isIdle() const {
    return !runner_.isBusy() && !utteranceRunner_.isBusy() && !summaryRunner_.isBusy();
}

void ExperimentController::replaceResults(ExperimentResults results, const std::filesystem::path& outputDirectory) {
    summaryRunner_.cancel();
    Q_EMIT resultsAboutToBeReplaced();
    results_ = std::move(results);
    outputDirectory_ = outputDirectory;
    summary_.clear();
    summaryColumn_ = 0;
    selectedColumn_ = 0;
    Q_EMIT resultsReplaced();
    if (!summaryRunner_.isBusy()) { // a receiver may have called selectScoreColumn()
        updateSummary();
    }
}

void ExperimentController::addCellResult(const CellIndex& cell, const CellResult& result) {
    results_.cells.insert_or_assign(cell, result); // a system's cell is replaced when its failures are retried
    updateSummary();
}

void ExperimentController::updateSummary() {
    // A running summary job is not canceled: cells that finish in quick succession would keep the summary empty.
    isSummaryStale_ = summaryRunner_.isBusy();
    if (isSummaryStale_) {
        return;
    }
    const int column = selectedColumn_;
    summaryRunner_.start(
        [results = std::make_shared<const ExperimentResults>(results_), column](const TaskContext& taskContext) {
            return summarizeExperiment(*results, column, taskContext);
        },
        [this, column](Summary summary) {
            summary_ = std::move(summary);
            summaryColumn_ = column;
            Q_EMIT summaryChanged();
            if (isSummaryStale_) {
                updateSummary();
            }
        });
}

void ExperimentController::reportProgress(const QString& activity, double fraction) {
    const double computedFraction = (fraction - corpusValidationFraction) / (1 - corpusValidationFraction);
    if (computedFraction > 0 && !computationTimer_.isValid()) {
        computationTimer_.start();
    }
    QString text = activity;
    if (computedFraction > 0 && computationTimer_.hasExpired(2000)) {
        const double elapsedSeconds = static_cast<double>(computationTimer_.elapsed()) / 1000;
        const qint64 remainingSeconds = qRound64(elapsedSeconds * (1 - computedFraction) / computedFraction);
        text = remainingSeconds < 90
                   ? tr("%1. About %2 s left").arg(activity, QString::number(remainingSeconds))
                   : tr("%1. About %2 min left").arg(activity, QString::number((remainingSeconds + 30) / 60));
    }
    Q_EMIT progressed(text, fraction);
}

} // namespace sunder
