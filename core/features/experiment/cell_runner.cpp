#include "core/features/experiment/cell_runner.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/features/experiment/cell_scoring.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/store.h"
#include "core/features/experiment/tuning_audio.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <ranges>
#include <utility>

namespace sunder {
namespace {

struct Step {
    enum class Kind { Tune, Score };
    Kind kind;
    CellIndex cell;
    double cost = 0;
};

/// The steps for one noise and seed. They share cached spectra and dictionaries, which no other batch can use.
using Batch = std::vector<Step>;

/// A condition is tuned for every SNR before it is scored, so that a killed process loses little training.
std::vector<Batch> makeBatches(const ExperimentPlan& plan, std::span<const CellIndex> cells,
                               const ExperimentStore& store) {
    std::map<std::pair<int, int>, Batch> batches;
    for (const CellIndex& cell : cells) {
        if (plan.getComputedCell(cell) != cell) {
            continue;
        }
        const ConditionCosts costs(plan, cell.condition);
        Batch& batch = batches[{cell.repeat, cell.noise}];
        if (!store.findTunedSettings(cell)) {
            const bool trained = std::ranges::any_of(batch, [&](const Step& step) {
                return step.kind == Step::Kind::Tune && step.cell.condition == cell.condition;
            });
            batch.push_back({Step::Kind::Tune, cell, costs.tuning + (trained ? 0 : costs.training)});
        }
        batch.push_back({Step::Kind::Score, cell, costs.scoring});
    }
    for (Batch& batch : batches | std::views::values) {
        std::ranges::stable_sort(batch, {}, [](const Step& step) { return std::pair(step.cell.condition, step.kind); });
    }
    return {std::from_range, batches | std::views::values};
}

class CellRunner {
public:
    CellRunner(const ExperimentPlan& plan, std::span<const CellIndex> cells, const RunRequest& request,
               const TaskContext& taskContext)
        : plan_(plan), request_(request), taskContext_(taskContext), store_(request.directory, plan),
          batches_(makeBatches(plan, cells, store_)), systemRunner_(store_.getSystemCacheDirectory()) {
        for (const std::string& command : request.confirmedCommands) {
            systemRunner_.confirmCommand(command);
        }
        for (const Step& step : batches_ | std::views::join) {
            totalCost_ += step.cost;
        }
    }

    /// Runs the batches in parallel, so that the serial sections of one batch leave no core idle. The first failure
    /// cancels all of them.
    void run() {
        const std::stop_callback cancellationForwarder(taskContext_.stopToken, [this] { stop_.request_stop(); });
        speech_ = {loadSplit(plan_.corpus.speech.train), loadSplit(plan_.corpus.speech.valid)};
        std::exception_ptr failure;
        std::atomic<std::size_t> next = 0;
        parallelFor(std::min<Index>(getThreadCount(), std::ssize(batches_)), [&](Index) {
            try {
                for (std::size_t batch = next++; batch < batches_.size(); batch = next++) {
                    runBatch(batches_[batch]);
                }
            } catch (...) {
                if (stop_.request_stop()) {
                    failure = std::current_exception();
                }
            }
        });
        if (failure) {
            std::rethrow_exception(failure);
        }
        taskContext_.throwIfCancelled();
    }

private:
    [[nodiscard]] Clips loadSplit(std::span<const Recording> recordings) const {
        return loadRecordings(recordings, plan_.options.settings.rateHz, {.stopToken = stop_.get_token()});
    }

    void runBatch(const Batch& batch) {
        const int noise = batch.front().cell.noise;
        const TuningAudio tuningAudio(plan_.corpus, noise, speech_, plan_.options.settings.rateHz,
                                      {.stopToken = stop_.get_token()});
        const TestSet test(plan_, noise, {.stopToken = stop_.get_token()});
        Pipeline pipeline;
        for (const Step& step : batch) {
            const TaskContext taskContext = makeStepContext(step);
            try {
                if (step.kind == Step::Kind::Tune) {
                    tuneCell(pipeline, tuningAudio.makeSet(plan_.options.snrsDb[step.cell.snr]), step.cell,
                             taskContext);
                } else {
                    store_.saveScores(step.cell, scoreCell({request_.directory, plan_, test, systemRunner_, step.cell,
                                                            store_.findResult(step.cell)},
                                                           taskContext));
                    notifyCellFinished(step.cell);
                }
            } catch (const Error& error) {
                throw Error(plan_.formatCellName(step.cell) + ": " + error.what());
            }
            taskContext.reportProgress({}, 1);
        }
    }

    void tuneCell(Pipeline& pipeline, const TuningSet& set, const CellIndex& cell,
                  const TaskContext& taskContext) const {
        TunedSettings tuned{.settings = plan_.getCellSettings(cell)};
        const std::vector<TuningAxis>& axes = plan_.conditions[cell.condition].axes;
        if (!axes.empty()) {
            const auto score = plan_.options.getTuningMetric().member;
            const Sweep searchResult = runGridSearch(
                pipeline, set, {.settings = tuned.settings, .axes = axes, .scoreSet = findCheapestScoreSet(score)},
                taskContext);
            const SweepPoint& best = searchResult.findBestPoint(score);
            tuned = {best.settings, *(best.scores.*score), searchResult.getBoundaryWarnings(best)};
        }
        store_.saveTunedModel(
            cell, tuned,
            *pipeline.train(set.training, tuned.settings, axes.empty() ? taskContext : taskContext.withoutProgress()));
    }

    /// Also reports the repeats that share the computation of `computedCell`.
    void notifyCellFinished(const CellIndex& computedCell) {
        for (CellIndex cell = computedCell;
             request_.onCell && cell.repeat < plan_.options.repeats && plan_.getComputedCell(cell) == computedCell;
             ++cell.repeat) {
            const CellResult result = store_.findResult(cell).value();
            const std::scoped_lock lock(mutex_);
            request_.onCell(cell, result);
        }
    }

    TaskContext makeStepContext(const Step& step) {
        TaskContext taskContext{.stopToken = stop_.get_token()};
        if (taskContext_.onProgress) {
            const Condition& condition = plan_.conditions[step.cell.condition];
            const std::string verb = condition.needsTrainingAudio() || condition.isAdapted() ? "Training " : "Tuning ";
            const std::string activity =
                (step.kind == Step::Kind::Tune ? verb : "Scoring ") + plan_.formatCellName(step.cell);
            taskContext.onProgress = [this, activity, cost = step.cost, previousFraction = std::make_shared<double>()](
                                         std::string_view, double fraction) {
                const std::scoped_lock lock(mutex_);
                finishedCost_ += cost * (fraction - std::exchange(*previousFraction, fraction));
                taskContext_.onProgress(activity, std::min(finishedCost_ / totalCost_, 1.0));
            };
        }
        return taskContext;
    }

    const ExperimentPlan& plan_;
    const RunRequest& request_;
    const TaskContext& taskContext_;
    ExperimentStore store_;
    std::vector<Batch> batches_;
    SystemRunner systemRunner_;
    TuningAudio::Speech speech_;
    std::stop_source stop_;
    std::mutex mutex_;
    double totalCost_ = 0;
    double finishedCost_ = 0;
};

} // namespace

void computeCells(const ExperimentPlan& plan, std::span<const CellIndex> cells, const RunRequest& request,
                  const TaskContext& taskContext) {
    if (!cells.empty()) {
        CellRunner(plan, cells, request, taskContext).run();
    }
}

} // namespace sunder
