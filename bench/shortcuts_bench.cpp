// The SDR and reconstruction error of each faster training option: means over the noises, on validation mixtures at 0
// dB.
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/base/parallel.h"
#include "core/dataset/training_frames.h"
#include "core/model/config.h"
#include "core/model/presets.h"
#include "core/nmf/training.h"

#include <print>

using namespace sunder;
using namespace sunder::bench;

namespace {

struct TrainingVariant {
    const char* name;
    Settings settings;
    Index miniBatchFrames = 512;
};

Model trainVariant(const TrainingSet& training, const TrainingVariant& variant, bool isCre) {
    const Settings& settings = variant.settings;
    const TiledSpectrogram speech = makeTrainingFrames(training.speech, makeTrainingConfig(settings));
    const TiledSpectrogram noise = makeTrainingFrames(training.noise, makeTrainingConfig(settings));
    const TrainingRun run{.options = makeTrainingConfig(settings).options, .miniBatchFrames = variant.miniBatchFrames};
    Model model{.settings = settings};
    parallelFor(2, [&](Index i) {
        const double lambda = i == 0 ? settings.lambdaS : settings.lambdaN;
        (i == 0 ? model.speech : model.noise) =
            trainCre({speech, noise}, static_cast<Source>(i), isCre ? lambda : 0, run);
    });
    return model;
}

Settings makeSparse(Settings settings, double sparsity) {
    settings.sparsity = sparsity;
    return settings;
}

Settings makeMiniBatchSettings(int passes, double sparsity = 0) {
    return makeSparse(applyPaperPreset({.iterations = passes, .solver = Solver::MiniBatch}), sparsity);
}

} // namespace

int main(int argc, char** argv) {
    const std::filesystem::path corpus = parseCorpusArgument(argc, argv);
    Pipeline pipeline;
    std::vector<TuningSet> sets;
    for (const std::filesystem::path& noise : listNoiseDirectories(corpus)) {
        sets.push_back(loadCorpusTuningSet(pipeline, corpus, noise, "valid"));
    }
    const std::array<TrainingVariant, 9> variants{
        {{"Float32", applyPaperPreset({.precision = Precision::Float32})},
         {"Default precision", getPaperSettings()},
         {"Preview", makePreviewSettings(getPaperSettings())},
         {"Mini-batch, 10 passes", makeMiniBatchSettings(10)},
         {"Mini-batch, 3 passes", makeMiniBatchSettings(3)},
         {"Mini-batch, 1 pass", makeMiniBatchSettings(1)},
         {"Mini-batch of 4,096 frames, 10 passes", makeMiniBatchSettings(10), 4096},
         {"Sparsity 5", makeSparse(getPaperSettings(), 5)},
         {"Sparsity 5, mini-batch, 10 passes", makeMiniBatchSettings(10, 5)}}};
    std::println("| Training | Standard's own error | Standard's SDR | CRE's SDR |\n| --- | --- | --- | --- |");
    for (const TrainingVariant& variant : variants) {
        Eigen::Array3d sums = Eigen::Array3d::Zero();
        for (const TuningSet& set : sets) {
            const Model standard = trainVariant(set.training, variant, false);
            sums += Eigen::Array3d(
                (standard.speech.history.back().selfError + standard.noise.history.back().selfError) / 2,
                computeMeanSdr(standard, set), computeMeanSdr(trainVariant(set.training, variant, true), set));
        }
        sums /= static_cast<double>(sets.size());
        std::println("| {} | {:.5f} | {:.2f} dB | {:.2f} dB |", variant.name, sums[0], sums[1], sums[2]);
        std::fflush(stdout);
    }
}
