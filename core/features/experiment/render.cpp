#include "core/features/experiment/render.h"

#include "core/audio/audio_file.h"
#include "core/base/parallel.h"
#include "core/external/system_runner.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/store.h"
#include "core/features/experiment/test_set.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sunder {
namespace {

struct MixtureIndex {
    CellIndex cell;
    int utterance = 0;
};

/// A mixture has the name of its utterance, so it could replace a file of the corpus, or be listed as one next time.
void requireSeparateDirectory(const std::filesystem::path& outputDirectory, const ExperimentPlan& plan) {
    const std::string prefix = std::filesystem::weakly_canonical(std::filesystem::absolute(outputDirectory)) / "";
    const auto checkSplits = [&](const Splits& splits) {
        for (const std::vector<Recording>* part : splits.parts()) {
            for (const Recording& recording : *part) {
                const std::string parent = std::filesystem::weakly_canonical(recording.source.path.parent_path()) / "";
                if (parent.starts_with(prefix)) {
                    throw Error(outputDirectory, "contains the corpus's file " + recording.source.path.string() +
                                                     ". Write the mixtures to another directory");
                }
            }
        }
    };
    checkSplits(plan.corpus.speech);
    std::ranges::for_each(plan.corpus.noises, checkSplits);
}

std::vector<AudioFileRef> listRecordingFiles(const std::vector<Recording>& recordings) {
    return {std::from_range, recordings | std::views::transform(&Recording::source)};
}

/// Throws SystemFailure if the system failed in the run, or if its output has since been removed.
Signal loadSystemOutput(const ExperimentStore& store, const ExperimentPlan& plan, const TestSet& testSet,
                        const MixtureIndex& index, const Mixture& mixture, const TaskContext& taskContext) {
    const SystemLog log = store.findResult(index.cell).value_or(CellResult()).systemLog;
    if (log.failures.contains(index.utterance)) {
        throw SystemFailure(log.failures.at(index.utterance));
    }
    try {
        // This runner has no confirmed command, so it can only read the cache.
        return SystemRunner(store.getSystemCacheDirectory())
            .computeOutput(*plan.conditions[index.cell.condition].system, mixture,
                           testSet.listOutputNames(index.utterance, index.cell.snr), taskContext)
            .samples;
    } catch (const UnconfirmedCommandError&) {
        throw SystemFailure("the experiment's directory contains no cached output of the command for this mixture");
    }
}

/// The inputs that give the same samples as `mixture`. The two files of an unequal pair are cut to whole 10 ms.
Inputs makeRecordedInputs(const Recording& clean, const Recording& noisy, const Mixture& mixture,
                          const TaskContext& taskContext) {
    Inputs inputs{.mixture = noisy.source, .testSpeech = clean.source};
    if (loadRecording(clean, mixture.rateHz, taskContext)->samples.size() !=
        loadRecording(noisy, mixture.rateHz, taskContext)->samples.size()) {
        const double seconds = std::floor(100.0 * static_cast<double>(mixture.samples.size()) / mixture.rateHz) / 100;
        for (AudioFileRef* source : {&*inputs.mixture, &*inputs.testSpeech}) {
            const double start = source->range.value_or(TimeRange()).startSeconds;
            source->range = {start, start + seconds};
        }
    }
    return inputs;
}

Inputs makeMixedInputs(const ExperimentStore& store, const ExperimentPlan& plan, const TestSet& testSet,
                       const MixtureIndex& index) {
    const std::vector<Recording>& noiseRecordings = plan.corpus.noises[index.cell.noise].test;
    Inputs inputs{.testSpeech = plan.corpus.speech.test[index.utterance].source,
                  .testNoise = noiseRecordings.front().source,
                  .testNoiseOffsetSeconds = computeNoiseOffsetSeconds(index.utterance)};
    if (noiseRecordings.size() > 1) {
        inputs.testNoise = {store.getConcatenatedNoisePath(index.cell.noise)};
        if (!std::filesystem::exists(inputs.testNoise->path)) {
            writeAudio(inputs.testNoise->path, {testSet.noise().rateHz, testSet.noise().samples}, IfExists::Replace);
        }
    }
    return inputs;
}

} // namespace

RenderedUtterance renderUtterance(const std::filesystem::path& directory, const ExperimentPlan& plan, CellIndex cell,
                                  int utterance, const TaskContext& taskContext) {
    const TaskContext contextWithoutProgress = taskContext.withoutProgress();
    const ExperimentStore store(directory, plan);
    const TestSet testSet(plan, cell.noise, contextWithoutProgress);
    RenderedUtterance rendered{testSet.makeMixture(utterance, cell.snr, contextWithoutProgress),
                               std::vector<Signal>(plan.conditions.size()),
                               std::vector<std::string>(plan.conditions.size())};
    parallelFor(std::ssize(plan.conditions), [&](Index condition) {
        const CellIndex conditionCell{cell.snr, cell.noise, static_cast<int>(condition), cell.repeat};
        if (!plan.conditions[condition].system) {
            rendered.estimates[condition] = CellModel(directory, plan, conditionCell)
                                                .evaluate(rendered.mixture, ScoreSet::SdrOnly, contextWithoutProgress)
                                                .speech;
            return;
        }
        try {
            rendered.estimates[condition] = loadSystemOutput(store, plan, testSet, {conditionCell, utterance},
                                                             *rendered.mixture, contextWithoutProgress);
        } catch (const SystemFailure& failure) {
            rendered.failures[condition] = failure.what();
        }
    });
    return rendered;
}

Request makeUtteranceRequest(const std::filesystem::path& directory, const ExperimentPlan& plan, const CellIndex& cell,
                             int utterance, const TaskContext& taskContext) {
    const ExperimentStore store(std::filesystem::absolute(directory), plan);
    const Condition& condition = plan.conditions[cell.condition];
    const Splits& speech = plan.corpus.speech;
    const Splits& noise = plan.corpus.noises[cell.noise];
    Request request{.settings = store.requireTunedSettings(cell).settings};
    const TestSet testSet(plan, cell.noise, taskContext);
    const MixturePtr mixture = testSet.makeMixture(utterance, cell.snr, taskContext); // throws if a file has changed
    request.inputs = plan.isPaired()
                         ? makeRecordedInputs(speech.test[utterance], noise.test[utterance], *mixture, taskContext)
                         : makeMixedInputs(store, plan, testSet, {cell, utterance});
    if (condition.system) {
        request.system = ExternalSystem{.name = condition.key, .path = store.getAlignedOutputPath(cell, utterance)};
        try {
            const Signal output = loadSystemOutput(store, plan, testSet, {cell, utterance}, *mixture, taskContext);
            writeAudio(request.system->path, {mixture->rateHz, output}, IfExists::Replace);
        } catch (const SystemFailure& failure) {
            throw Error(condition.label + " has no output for " + plan.formatMixtureName(cell, utterance) + ": " +
                        failure.what());
        }
    }
    if (condition.settings) {
        request.inputs.model = store.getModelPath(cell);
    }
    if (condition.settings && !plan.corpus.isTrainingPaired) {
        request.inputs.speech = listRecordingFiles(speech.train);
        request.inputs.noise = listRecordingFiles(noise.train);
        request.inputs.validationSpeech = listRecordingFiles(speech.valid);
        request.inputs.validationNoise = listRecordingFiles(noise.valid);
    }
    return request;
}

std::size_t writeTestMixtures(const ExperimentPlan& plan, const std::filesystem::path& outputDirectory,
                              IfExists ifExists, const TaskContext& taskContext) {
    requireSeparateDirectory(outputDirectory, plan);
    const Index utteranceCount = std::ssize(plan.corpus.speech.test);
    const Index countPerNoise = utteranceCount * std::ssize(plan.options.snrsDb);
    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(countPerNoise * plan.corpus.noises.size());
    for (int noise = 0; noise < std::ssize(plan.corpus.noises); ++noise) {
        const TestSet testSet(plan, noise, taskContext.withoutProgress());
        parallelFor(countPerNoise, [&](Index i) {
            const auto utterance = static_cast<int>(i % utteranceCount);
            const auto snr = static_cast<int>(i / utteranceCount);
            const MixturePtr mixture = testSet.makeMixture(utterance, snr, taskContext.withoutProgress());
            const std::filesystem::path file =
                outputDirectory / (testSet.listOutputNames(utterance, snr).front() + ".wav");
            createDirectory(file.parent_path());
            writeAudio(file, {mixture->rateHz, mixture->samples}, ifExists);
            taskContexts[noise * countPerNoise + i].reportProgress("Writing the mixtures", 1);
        });
    }
    return taskContexts.size();
}

} // namespace sunder
