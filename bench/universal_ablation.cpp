// Trains Universal briefly with one component removed at a time, and writes a model for each.
// Usage: universal_ablation TRAINING_DATA OUTPUT_DIRECTORY STEPS

#include "core/features/pretraining/corpus_source.h"
#include "core/io/model_file.h"
#include "core/methods/universal/pretraining_recipe.h"
#include "core/methods/universal/stored_weights.h"
#include "core/methods/universal/universal.h"

#include <array>
#include <format>
#include <print>

using namespace sunder;
using namespace sunder::universal;

namespace {

struct Recipe {
    Weights weights;
    TrainerOptions options;

    /// Keeps the initial values of the arrays whose names contain `part`.
    void freezeArrays(const std::string& part) {
        options.getLearningRate = [part, getRate = options.getLearningRate](const ArrayDescription& array) {
            return array.name.contains(part) ? 0 : getRate(array);
        };
    }

    void removeAdaptiveBases() { weights.at("initial_log_activations").bottomRows(adaptiveRank).setConstant(-1e4); }

    /// The networks' outputs start at zero, so a frozen network has no effect.
    void removePrior() { freezeArrays("prior"); }

    /// With flat dictionaries and constant activations, the mask network alone determines the mask.
    void removeFactorization() {
        removeAdaptiveBases();
        removePrior();
        for (const char* name : {"analysis_dictionary", "speech_synthesis", "noise_synthesis"}) {
            weights.at(name).setOnes();
            freezeArrays(name);
        }
    }
};

using Variant = std::pair<std::string_view, void (*)(Recipe&)>;

constexpr std::array<Variant, 7> variants{
    {{"complete", [](Recipe&) {}},
     {"no-factorization", [](Recipe& recipe) { recipe.removeFactorization(); }},
     {"no-adaptive-bases", [](Recipe& recipe) { recipe.removeAdaptiveBases(); }},
     {"no-prior", [](Recipe& recipe) { recipe.removePrior(); }},
     {"no-mask-network", [](Recipe& recipe) { recipe.freezeArrays("mask"); }},
     {"no-perceptual-loss", [](Recipe& recipe) { recipe.options.lossWeights.perceptual = 0; }},
     {"no-orthogonalization", [](Recipe& recipe) { recipe.options.orthogonalizes = false; }}}};

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        std::println(stderr, "Usage: universal_ablation TRAINING_DATA OUTPUT_DIRECTORY STEPS");
        return 2;
    }
    const pretraining::PretrainingCorpus corpus = pretraining::loadPretrainingCorpus(argv[1]);
    const SegmentSource source = pretraining::makeSegmentSource(corpus.training);
    const int stepCount = std::stoi(argv[3]);
    const Recipe complete{makeInitialWeights(source, 1, {}), makePretrainingOptions(stepCount)};
    createDirectory(argv[2]);
    for (const auto& [name, modifyRecipe] : variants) {
        Recipe recipe = complete;
        // A short run gains more from further steps than from larger batches.
        recipe.options.batchSize /= 2;
        modifyRecipe(recipe);
        NetworkTrainer trainer(recipe.weights, recipe.options, {});
        ExamplePool pool = makePretrainingPool(source, 1);
        for (int step = 0; step < stepCount; ++step) {
            trainer.runStep(pool);
        }
        Model model{.settings = makeUniversalSettings()};
        storeWeights(trainer.getWeights(), model);
        const std::filesystem::path file = std::filesystem::path(argv[2]) / std::format("{}.npz", name);
        saveModel(model, file, IfExists::Fail);
        std::println("{}", file.string());
    }
}
