// Scores each preset from 0 dB SNR to clean speech. Usage: defaults_bench CORPUS [valid|test]
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/base/parallel.h"
#include "core/model/presets.h"

#include <print>

using namespace sunder;
using namespace sunder::bench;

namespace {

/// The highest SNR that can be set.
constexpr double cleanSnrDb = 60;

/// Each mixture's SI-SDR and ESTOI, unprocessed if `model` is null.
Eigen::ArrayX2d scoreMixtures(const Model* model, const TuningSet& set) {
    const auto estimator = model != nullptr ? makeMaskEstimator(*model, model->settings) : nullptr;
    Eigen::ArrayX2d table(set.validation.size(), 2);
    parallelFor(table.rows(), [&](Index i) {
        const MixturePtr& mixture = set.validation[i];
        const Scores scores =
            estimator
                ? evaluateEstimator(*estimator, *analyzeMixture(mixture, model->settings.windowSamples), ScoreSet::All)
                      .scores
                : mixture->score(mixture->samples);
        table.row(i) << scores.siSdr.value(), scores.estoi.value();
    });
    return table;
}

void printRow(const std::string& name, const Model* model, const std::vector<TuningSet>& sets) {
    std::print("| {} |", name);
    for (const TuningSet& set : sets) {
        const Eigen::ArrayX2d scores = scoreMixtures(model, set);
        if (&set != &sets.back()) {
            std::print(" {:.1f}, {:.3f} |", scores.col(0).mean(), scores.col(1).mean());
        } else {
            std::println(" {:.1f} | {:.1f} |", scores.col(0).mean(), scores.col(0).minCoeff());
        }
    }
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv) {
    const std::filesystem::path corpus = parseCorpusArgument(argc, argv);
    std::println("| Noise | Preset | 0 dB | 10 dB | 20 dB | Clean, mean | Clean, worst |");
    std::println("| --- | --- | --- | --- | --- | --- | --- |");
    for (const std::filesystem::path& noise : listNoiseDirectories(corpus)) {
        Pipeline pipeline;
        std::vector<TuningSet> sets;
        for (const double snrDb : {0.0, 10.0, 20.0, cleanSnrDb}) {
            sets.push_back(loadCorpusTuningSet(pipeline, corpus, noise, argc > 2 ? argv[2] : "test", snrDb));
        }
        printRow(noise.filename().string() + " | unprocessed", nullptr, sets);
        for (const Preset& preset : getPresets()) {
            printRow("| " + std::string(preset.key), pipeline.train(sets.front().training, preset.settings).get(),
                     sets);
        }
    }
}
