#pragma once

#include "core/dataset/corpus.h"
#include "core/pipeline/tuning.h"

namespace sunder {

/// The decoded training and validation audio for one noise.
class TuningAudio {
public:
    /// The decoded speech, which all noises share.
    struct Speech {
        Clips training, validation;
    };

    /// Throws Error if a file has changed, or if no training pair contains noise.
    TuningAudio(const Corpus& corpus, int noise, const Speech& speech, int rateHz, const TaskContext& taskContext);

    /// `snrDb` is ignored for recorded pairs. The set is empty if the corpus has no validation audio.
    [[nodiscard]] TuningSet makeSet(double snrDb) const;

private:
    TrainingSet training_;
    TrainingSet validation_;
    std::vector<MixturePtr> recordedValidation_;
};

} // namespace sunder
