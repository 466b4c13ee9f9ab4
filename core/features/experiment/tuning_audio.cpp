#include "core/features/experiment/tuning_audio.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/features/experiment/corpus_audio.h"

namespace sunder {

TuningAudio::TuningAudio(const Corpus& corpus, int noise, const Speech& speech, int rateHz,
                         const TaskContext& taskContext)
    : training_{.speech = speech.training}, validation_{.speech = speech.validation} {
    const Splits& splits = corpus.noises[noise];
    if (!corpus.isTrainingPaired) {
        training_.noise = loadRecordings(splits.train, rateHz, taskContext);
        validation_.noise = loadRecordings(splits.valid, rateHz, taskContext);
        return;
    }
    training_.noise.resize(splits.train.size());
    parallelFor(std::ssize(splits.train), [&](Index i) {
        const MixturePtr pair = loadRecordedPair(corpus.speech.train[i], splits.train[i], rateHz, taskContext);
        training_.noise[i] = makeClip(pair->name + " minus its clean speech", *pair->noise, rateHz);
    });
    std::erase_if(training_.noise, [](const ClipPtr& clip) { return clip->samples.isZero(0); });
    if (training_.noise.empty()) {
        throw Error(splits.train.front().source.path,
                    "equals its clean reference, as every sampled training pair does, so there is no training noise");
    }
    recordedValidation_.resize(splits.valid.size());
    parallelFor(std::ssize(splits.valid), [&](Index i) {
        recordedValidation_[i] = loadRecordedPair(corpus.speech.valid[i], splits.valid[i], rateHz, taskContext);
    });
}

TuningSet TuningAudio::makeSet(double snrDb) const {
    if (!recordedValidation_.empty()) {
        return {.training = training_, .validation = recordedValidation_};
    }
    return validation_.speech.empty() || validation_.noise.empty() ? TuningSet()
                                                                   : makeTuningSet(training_, validation_, snrDb);
}

} // namespace sunder
