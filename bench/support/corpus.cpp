#include "bench/support/corpus.h"

#include "core/base/parallel.h"

#include <algorithm>

namespace sunder::bench {
namespace fs = std::filesystem;

TuningSet loadCorpusTuningSet(Pipeline& pipeline, const fs::path& corpus, const fs::path& noise,
                              const std::string& split, double snrDb) {
    const Inputs inputs{.speech = {{corpus / "speech/train"}},
                        .noise = {{noise / "train.flac"}},
                        .validationSpeech = {{corpus / "speech" / split}},
                        .validationNoise = {{noise / (split + ".flac")}}};
    return loadTuningSet(pipeline, inputs, {.snrDb = snrDb});
}

std::vector<fs::path> listNoiseDirectories(const fs::path& corpus) {
    std::vector<fs::path> noises(fs::directory_iterator(corpus / "noise"), {});
    std::ranges::sort(noises);
    return noises;
}

Signal repeatToLength(const Signal& samples, Index length) {
    return samples.replicate(length / samples.size() + 1, 1).topRows(length);
}

double computeMeanSdr(const Model& model, const TuningSet& set) {
    const auto estimator = makeMaskEstimator(model, model.settings);
    Eigen::VectorXd scores(set.validation.size());
    parallelFor(scores.size(), [&](Index i) {
        const MixtureSpectraPtr spectra = analyzeMixture(set.validation[i], resolveWindowSamples(model.settings));
        scores[i] = evaluateEstimator(*estimator, *spectra, ScoreSet::SdrOnly).scores.sdr.value();
    });
    return scores.mean();
}

} // namespace sunder::bench
