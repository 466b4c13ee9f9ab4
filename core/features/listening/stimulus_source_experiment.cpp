#include "core/base/error.h"
#include "core/base/random.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/results.h"
#include "core/features/listening/source_audio.h"

#include <algorithm>
#include <ranges>

namespace sunder {
namespace {

std::vector<int> selectConditions(const ExperimentPlan& plan, const ExperimentSourceOptions& experiment) {
    if (experiment.conditions.empty()) {
        return {std::from_range, std::views::iota(0, static_cast<int>(plan.conditions.size()))};
    }
    std::vector<int> selected;
    for (const std::string& key : experiment.conditions) {
        const auto found = std::ranges::find(plan.conditions, key, &Condition::key);
        if (found == plan.conditions.end()) {
            throw Error(experiment.directory, "has no method named " + key);
        }
        selected.push_back(static_cast<int>(found - plan.conditions.begin()));
    }
    return selected;
}

/// Returns one cell per noise and SNR for which all conditions are complete.
std::vector<CellIndex> listCompleteMixtures(const ExperimentResults& results) {
    std::vector<CellIndex> cells;
    for (const CellIndex& cell : results.plan.cells()) {
        const auto isFinished = [&](int condition) {
            return results.cells.contains({cell.snr, cell.noise, condition});
        };
        if (cell.condition == 0 && cell.repeat == 0 &&
            std::ranges::all_of(std::views::iota(0, static_cast<int>(results.plan.conditions.size())), isFinished)) {
            cells.push_back(cell);
        }
    }
    return cells;
}

std::string describeConditionTraining(const Condition& condition, const Corpus& corpus) {
    if (condition.isPretrained() && !condition.isAdapted()) {
        return formatAdaptationFiles({}, {});
    }
    if (!condition.needsTrainingAudio() && !condition.isAdapted()) {
        return condition.system ? externalTrainingText : condition.isOracle() ? oracleTrainingText : noTrainingText;
    }
    const std::vector speechNames(std::from_range, corpus.speech.train | std::views::transform(&Recording::name));
    std::vector<std::string> noiseNames;
    for (const Splits& noise : corpus.noises) {
        for (const Recording& recording : noise.train) {
            noiseNames.push_back(corpus.noises.size() > 1 ? noise.name + '/' + recording.name : recording.name);
        }
    }
    const auto formatFiles = condition.isAdapted() ? formatAdaptationFiles : formatTrainingFiles;
    return formatFiles(speechNames, noiseNames) + (corpus.isTrainingPaired    ? ", as noisy minus clean"
                                                   : corpus.noises.size() > 1 ? "; one model for each noise"
                                                                              : "");
}

SystemOutputs collectExperimentOutputs(const RenderedUtterance& rendered, const ExperimentPlan& plan,
                                       std::span<const int> conditions, const TaskContext& taskContext) {
    const auto convertRate = [&](const Signal& samples) {
        return truncateAndResample(samples, rendered.mixture->rateHz, plan.options.settings.rateHz, taskContext);
    };
    SystemOutputs outputs{.reference = convertRate(rendered.mixture->speech.value())};
    for (const int condition : conditions) {
        if (const std::string& cause = rendered.failures.at(condition); !cause.empty()) {
            recordSystemFailure(outputs, plan.conditions[condition].label, cause);
            break;
        }
        outputs.systems.push_back(convertRate(rendered.estimates[condition]));
    }
    return outputs;
}

} // namespace

StimulusSource makeExperimentStimulusSource(const ExperimentSourceOptions& experiment, const TaskContext& taskContext) {
    ExperimentResults results = readExperiment(experiment.directory, taskContext.withoutProgress());
    std::vector<CellIndex> cells = listCompleteMixtures(results);
    if (cells.empty()) {
        throw Error(experiment.directory, "has no noise and SNR at which every method has finished");
    }
    const auto availableCount = static_cast<int>(results.plan.corpus.speech.test.size());
    std::vector order(std::from_range, std::views::iota(0, availableCount));
    Random random(experiment.seed);
    random.shuffle(order);
    random.shuffle(cells);

    const std::vector<int> conditions = selectConditions(results.plan, experiment);
    StimulusSource source{.rateHz = results.plan.options.settings.rateHz,
                          .hasReference = true,
                          .utteranceCount =
                              std::min(experiment.utteranceCount, availableCount * static_cast<int>(cells.size()))};
    for (const int condition : conditions) {
        source.systems.push_back(results.plan.conditions[condition].label);
        source.trainingData.push_back(
            describeConditionTraining(results.plan.conditions[condition], results.plan.corpus));
    }
    // Each cell uses its own contiguous block of the shuffled utterances, so none repeats until all have been used.
    const auto blockSize = (source.utteranceCount + cells.size() - 1) / cells.size();
    source.loadOutputs = [directory = experiment.directory, plan = std::move(results.plan), cells, order, conditions,
                          blockSize](int index, const TaskContext& subtask) {
        const CellIndex cell = cells[index % cells.size()];
        const int utterance = order[(index % cells.size() * blockSize + index / cells.size()) % order.size()];
        const RenderedUtterance rendered = renderUtterance(directory, plan, cell, utterance, subtask.withoutProgress());
        SystemOutputs outputs = collectExperimentOutputs(rendered, plan, conditions, subtask);
        outputs.name = plan.formatMixtureName(cell, utterance);
        outputs.noise = plan.isPaired() ? recordedNoiseText : plan.corpus.noises[cell.noise].name;
        outputs.snrDb = plan.isPaired() ? measureMixtureSnrDb(*rendered.mixture) : plan.options.snrsDb[cell.snr];
        return outputs;
    };
    return source;
}

} // namespace sunder
