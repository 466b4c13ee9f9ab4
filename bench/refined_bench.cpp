// Ablation of Refined: the mean SDR on validation mixtures with one component removed at a time.
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/base/parallel.h"
#include "core/methods/refined/refined.h"
#include "core/model/presets.h"
#include "core/pipeline/model_cache.h"

#include <print>

using namespace sunder;
using namespace sunder::bench;

namespace {

struct Variant {
    const char* name;
    refined::Hyperparameters recipe;
    int windowSamples = 0;
};

} // namespace

/// The second argument is the number of refinement steps.
int main(int argc, char** argv) {
    const std::filesystem::path corpus = parseCorpusArgument(argc, argv);
    const std::vector<std::filesystem::path> noises = listNoiseDirectories(corpus);
    const double steps = argc > 2 ? std::stoi(argv[2]) : getParameter("refinement_steps").defaultValue;
    using enum refined::ContextFeature;
    const std::array<Variant, 8> variants{
        {{"None"},
         {"Long window (replaced by 512 samples)", {}, 512},
         {"Context bands", {.contextWeight = 1e-6}},
         {"Local-mean features", {.disabledFeatures = {ShortLocalMean, MediumLocalMean, LongLocalMean}}},
         {"Noise-floor features", {.disabledFeatures = {BandNoiseFloor, BroadbandNoiseFloor}}},
         {"Step exponents", {.initialStepExponent = 1, .learningRates = {.stepExponents = 0}}},
         {"Speed and filter augmentation",
          {.augmentation = {.speechSpeed = 0, .noiseSpeed = 0, .filterCoefficientRange = 0}}},
         {"Nearly clean mixtures", {.augmentation = {.highSnrProbability = 0}}}}};
    Pipeline pipeline;
    std::println("| Removed component | SDR at 0 dB | SDR at 30 dB | SDR at 40 dB |\n| --- | ---: | ---: | ---: |");
    for (const Variant& variant : variants) {
        constexpr Index seedCount = 2;
        Eigen::Array3Xd scores(3, seedCount * std::ssize(noises));
        parallelFor(scores.cols(), [&](Index i) {
            // A short CRE initialization, which has little effect on the result.
            Settings settings = applyPaperPreset(
                {.method = Method::Refined, .iterations = 25, .methodParameters = {{"refinement_steps", steps}}});
            settings.frameStride = 4;
            settings.windowSamples = variant.windowSamples;
            settings.seed = 1 + i % seedCount;
            const auto loadSetAtSnr = [&](double snrDb) {
                return loadCorpusTuningSet(pipeline, corpus, noises[i / seedCount], "valid", snrDb);
            };
            const TuningSet set = loadSetAtSnr(0);
            Cache disabledCache(0);
            const MethodDescriptor ablated = describeRefined(variant.recipe);
            ResolvedSettings resolved = resolveSettings(settings);
            resolved.training.method = &ablated;
            const Model model = ModelCache(disabledCache).getModel(set.training, resolved);
            scores.col(i) << computeMeanSdr(model, set), computeMeanSdr(model, loadSetAtSnr(30)),
                computeMeanSdr(model, loadSetAtSnr(40));
        });
        const Eigen::Array3d means = scores.rowwise().mean();
        std::println("| {} | {:.2f} dB | {:.1f} dB | {:.1f} dB |", variant.name, means[0], means[1], means[2]);
        std::fflush(stdout);
    }
}
