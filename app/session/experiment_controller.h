#pragma once

#include "app/session/job_runner.h"
#include "core/external/system_runner.h"
#include "core/features/experiment/summary.h"
#include "core/io/files.h"
#include "core/pipeline/snapshot.h"

#include <QElapsedTimer>
#include <QObject>

namespace sunder {

/// Runs or loads one experiment in the background, and owns its results and their summary. GUI thread only.
class ExperimentController : public QObject {
    Q_OBJECT

public:
    /// `systemRunner` records which commands the user has confirmed in this window. It must outlive the controller.
    explicit ExperimentController(SystemRunner& systemRunner);

    /// The commands that a run of `options` needs and that the user has neither typed nor confirmed.
    [[nodiscard]] std::vector<std::string> listUnconfirmedCommands(const ExperimentOptions& options) const;

    /// Call it only for commands that the user has typed, or has seen and confirmed. Empty ones are ignored.
    void confirmCommands(const std::vector<std::string>& commands);

    /// Starts or resumes the experiment in `outputDirectory`. Ends in runFinished() or failed(), unless canceled.
    /// It fails without running or writing anything if there is an unconfirmed command.
    void startRun(const ExperimentOptions& options, const std::filesystem::path& outputDirectory);

    /// Repeats the last startRun(), and replaces the outputs that it conflicted with.
    void restartReplacingOutputs();

    /// Loads a complete or partial experiment. Ends in optionsLoaded() or failed(), unless canceled.
    void loadResults(const std::filesystem::path& outputDirectory);

    /// Cancels startRun() or loadResults(). Finished cells remain in results() and on disk.
    void cancel() { runner_.cancel(); }

    /// Builds the request that reproduces one row of results.csv. Ends in utteranceRequestReady() or failed().
    void openUtterance(const CellIndex& cell, int utterance);

    /// Selects the score to summarize, as an index into ExperimentPlan::columns(). New results reset it to 0.
    void selectScoreColumn(int column);

    /// The plan has no conditions until hasResults().
    [[nodiscard]] const ExperimentResults& results() const { return results_; }
    [[nodiscard]] bool hasResults() const { return !outputDirectory_.empty(); }
    [[nodiscard]] bool hasCompleteResults() const { return hasResults() && results_.isComplete(); }

    /// The directory that contains results().
    [[nodiscard]] const std::filesystem::path& outputDirectory() const { return outputDirectory_; }

    /// The finished slices of summaryColumn(). Computed in the background, so it can lag behind results().
    [[nodiscard]] const Summary& summary() const { return summary_; }
    [[nodiscard]] int summaryColumn() const { return summaryColumn_; }

    /// The path of the HTML report. Throws Error if the file does not exist.
    [[nodiscard]] std::filesystem::path requireReportFile() const;

    /// True during startRun() and loadResults().
    [[nodiscard]] bool isBusy() const { return runner_.isBusy(); }

    /// True if no background job is running, including the summary and openUtterance().
    [[nodiscard]] bool isIdle() const;

Q_SIGNALS:
    void busyChanged();

    /// `text` is the current activity and, after 2 s of computation, an estimate of the remaining time.
    void progressed(const QString& text, double fraction);
    void failed(const QString& message);

    /// `conflictMessage` is empty on success. Otherwise it says what restartReplacingOutputs() would replace.
    void runFinished(const QString& conflictMessage);

    /// The options of the loaded experiment. Their commands are untrusted input: see listUnconfirmedCommands().
    void optionsLoaded(const sunder::ExperimentOptions& options);

    void resultsAboutToBeReplaced();
    void resultsReplaced();
    void summaryChanged();
    void utteranceRequestReady(const sunder::Request& request);

private:
    void startRunJob(IfExists ifDifferent);
    void replaceResults(ExperimentResults results, const std::filesystem::path& outputDirectory);
    void addCellResult(const CellIndex& cell, const CellResult& result);
    void updateSummary();
    void reportProgress(const QString& activity, double fraction);

    SystemRunner& systemRunner_;
    ExperimentOptions requestedOptions_;
    std::filesystem::path requestedDirectory_;
    ExperimentResults results_;
    std::filesystem::path outputDirectory_;
    Summary summary_;
    int summaryColumn_ = 0;
    int selectedColumn_ = 0;
    bool isSummaryStale_ = false;
    QElapsedTimer computationTimer_; ///< starts when corpus validation ends
    JobRunner runner_;
    JobRunner utteranceRunner_;
    JobRunner summaryRunner_;
};

} // namespace sunder
