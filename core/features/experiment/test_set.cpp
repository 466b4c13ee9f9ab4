#include "core/features/experiment/test_set.h"

#include "core/base/text.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/store.h"
#include "core/io/model_file.h"

#include <algorithm>

namespace sunder {
namespace {

std::string getLowerCaseFileName(const Recording& recording) {
    return toLowerCase(std::filesystem::path(recording.name).filename().string());
}

} // namespace

CellModel::CellModel(const std::filesystem::path& directory, const ExperimentPlan& plan, const CellIndex& cell) {
    if (!plan.conditions[cell.condition].settings) {
        return;
    }
    const ExperimentStore store(directory, plan);
    const Settings settings = store.requireTunedSettings(cell).settings;
    const Model model = loadModel(store.getModelPath(cell));
    estimator_ = makeMaskEstimator(model, settings);
    windowSamples_ = model.settings.windowSamples;
}

Evaluation CellModel::evaluate(const MixturePtr& mixture, ScoreSet scoreSet, const TaskContext& taskContext) const {
    if (!estimator_) {
        return {.scores = mixture->score(mixture->samples, scoreSet, taskContext), .speech = mixture->samples};
    }
    return sunder::evaluateEstimator(*estimator_, *analyzeMixture(mixture, windowSamples_, taskContext), scoreSet,
                                     taskContext);
}

TestSet::TestSet(const ExperimentPlan& plan, int noise, const TaskContext& taskContext)
    : plan_(plan), noiseIndex_(noise) {
    if (!plan.isPaired()) {
        noise_ = joinClips(loadRecordings(plan.corpus.noises[noise].test, plan.options.settings.rateHz, taskContext));
    }
    for (const Recording& recording : plan.corpus.speech.test) {
        ++fileNameCounts_[getLowerCaseFileName(recording)];
    }
}

MixturePtr TestSet::makeMixture(int utterance, int snr, const TaskContext& taskContext) const {
    const Recording& speech = plan_.corpus.speech.test[utterance];
    const int rateHz = plan_.options.settings.rateHz;
    if (plan_.isPaired()) {
        return loadRecordedPair(speech, plan_.corpus.noises[noiseIndex_].test[utterance], rateHz, taskContext);
    }
    return mixAtSnr(*loadRecording(speech, rateHz, taskContext), *noise_, plan_.options.snrsDb[snr],
                    computeNoiseOffsetSeconds(utterance));
}

std::vector<std::string> TestSet::listOutputNames(int utterance, int snr) const {
    const Recording& speech = plan_.corpus.speech.test[utterance];
    const Splits& noise = plan_.corpus.noises[noiseIndex_];
    std::vector<std::string> names;
    const auto addName = [&](const std::string& name) {
        if (!std::ranges::contains(names, name)) {
            names.push_back(name);
        }
    };
    if (!plan_.isPaired()) {
        addName(noise.name + '/' + getParameter("snr").format(plan_.options.snrsDb[snr]) + "dB/" + speech.name);
    } else if (!plan_.options.corpus.testMixtures.empty()) {
        addName(noise.test[utterance].name); // listed mixtures may share one reference, and have other names than it
    }
    if (plan_.corpus.noises.size() * plan_.options.snrsDb.size() == 1) {
        addName(speech.name);
        if (plan_.isPaired()) {
            addName(noise.test[utterance].name);
        }
        if (const std::string fileName = getLowerCaseFileName(speech);
            speech.name.contains('/') && fileNameCounts_.at(fileName) == 1) {
            addName(fileName);
        }
    }
    return names;
}

} // namespace sunder
