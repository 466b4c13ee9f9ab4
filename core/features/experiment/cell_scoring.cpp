#include "core/features/experiment/cell_scoring.h"

#include "core/base/parallel.h"

#include <ranges>

namespace sunder {
namespace {

struct ScoredUtterance {
    std::vector<Score> scores; ///< in the order of ExperimentPlan::columns()
    std::optional<Index> lagSamples;
    std::string failure;
    std::string warning;
};

std::vector<Score> makeUndefinedRow(const ExperimentPlan& plan, const std::string& reason) {
    std::vector<Score> row(plan.columns().size(), std::unexpected(reason));
    return row;
}

std::vector<Score> makeScoreRow(const Evaluation& evaluation, const Mixture& mixture, const PesqProgram& pesq,
                                const TaskContext& taskContext) {
    std::vector<Score> scores;
    for (const Metric& metric : listMetrics()) {
        scores.push_back(evaluation.scores.*metric.member);
    }
    if (pesq.command.empty()) {
        scores.emplace_back(std::unexpect, noPesqReason);
    } else {
        scores.append_range(pesq.score(*mixture.speech, evaluation.speech, mixture.rateHz, taskContext));
    }
    return scores;
}

ScoredUtterance scoreSystemOutput(const CellScoringRequest& request, const Mixture& mixture, int utterance,
                                  const TaskContext& taskContext) {
    SystemOutput output;
    try {
        output = request.systemRunner.computeOutput(*request.plan.conditions[request.cell.condition].system, mixture,
                                                    request.testSet.listOutputNames(utterance, request.cell.snr),
                                                    taskContext);
    } catch (const SystemFailure& failure) {
        return {.scores = makeUndefinedRow(request.plan, failure.what()), .failure = failure.what()};
    }
    const Evaluation evaluation{.scores = mixture.score(output.samples, ScoreSet::All, taskContext),
                                .speech = output.samples};
    return {.scores = makeScoreRow(evaluation, mixture, request.plan.options.pesq, taskContext),
            .lagSamples = output.lagSamples,
            .warning = output.warnings.empty() ? "" : output.warnings.front()};
}

ScoredUtterance extractScoredUtterance(const CellResult& result, int utterance) {
    ScoredUtterance scored;
    for (const ScoreSeries& series : result.columns) {
        scored.scores.push_back(series.getScore(utterance));
    }
    if (result.systemLog.lagSamples.contains(utterance)) {
        scored.lagSamples = result.systemLog.lagSamples.at(utterance);
    }
    if (result.systemLog.warnings.contains(utterance)) {
        scored.warning = result.systemLog.warnings.at(utterance);
    }
    return scored;
}

ScoredUtterance scoreTestUtterance(const CellScoringRequest& request, const CellModel& model, int utterance,
                                   const TaskContext& taskContext) {
    const ExperimentPlan& plan = request.plan;
    if (request.previousResult && !request.previousResult->systemLog.failures.contains(utterance)) {
        return extractScoredUtterance(*request.previousResult, utterance);
    }
    const MixturePtr mixture = request.testSet.makeMixture(utterance, request.cell.snr, taskContext);
    if (mixture->noise->isZero(0)) {
        // The mixture would be clean speech, and its scores would inflate every mean.
        return {makeUndefinedRow(plan, plan.isPaired() ? "the noisy recording equals its clean reference"
                                                       : "the noise is silent there, so no mixture has this SNR")};
    }
    if (plan.conditions[request.cell.condition].system) {
        return scoreSystemOutput(request, *mixture, utterance, taskContext);
    }
    return {
        makeScoreRow(model.evaluate(mixture, ScoreSet::All, taskContext), *mixture, plan.options.pesq, taskContext)};
}

} // namespace

CellResult scoreCell(const CellScoringRequest& request, const TaskContext& taskContext) {
    const CellModel model(request.directory, request.plan, request.cell);
    std::vector<ScoredUtterance> rows(request.plan.corpus.speech.test.size());
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(rows.size());
    const TaskContext contextWithoutProgress = taskContext.withoutProgress();
    parallelFor(std::ssize(rows), [&](Index i) {
        rows[i] = scoreTestUtterance(request, model, static_cast<int>(i), contextWithoutProgress);
        taskContexts[i].reportProgress("Scoring", 1);
    });
    CellResult result{.columns = std::vector<ScoreSeries>(request.plan.columns().size())};
    for (int utterance = 0; utterance < std::ssize(rows); ++utterance) {
        const ScoredUtterance& row = rows[utterance];
        for (const auto& [series, score] : std::views::zip(result.columns, row.scores)) {
            series.add(score);
        }
        if (row.lagSamples) {
            result.systemLog.lagSamples[utterance] = *row.lagSamples;
        }
        if (!row.failure.empty()) {
            result.systemLog.failures[utterance] = row.failure;
        }
        if (!row.warning.empty()) {
            result.systemLog.warnings[utterance] = row.warning;
        }
    }
    return result;
}

} // namespace sunder
