#include "core/features/experiment/report_protocol.h"

#include "core/dataset/mixture.h"
#include "core/features/report/relative_paths.h"
#include "core/statistics/statistics.h"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// The last `count` components of `path`, without its root.
fs::path getTrailingComponents(const fs::path& path, int count) {
    const fs::path relative = (path / "").lexically_normal().parent_path().relative_path();
    const std::vector<fs::path> components(relative.begin(), relative.end());
    fs::path result;
    for (const fs::path& component :
         components | std::views::drop(std::max<Index>(std::ssize(components) - count, 0))) {
        result /= component;
    }
    return result;
}

/// Maps each of `paths` to its shortest suffix that no other path has. A path below `corpusDirectory` stays below it.
std::map<fs::path, fs::path> shortenPaths(const std::vector<fs::path*>& paths, const fs::path& corpusDirectory) {
    constexpr int maxComponentCount = 8;
    std::map<fs::path, fs::path> shortPaths;
    for (int count = maxComponentCount; count >= 1; --count) {
        std::map<fs::path, std::set<fs::path>> pathsBySuffix;
        for (const fs::path* path : paths) {
            pathsBySuffix[getTrailingComponents(*path, count)].insert(*path);
        }
        for (const auto& [suffix, owners] : pathsBySuffix) {
            for (const fs::path& path : owners) {
                if (owners.size() == 1 || count == maxComponentCount) {
                    shortPaths[path] = suffix.native().starts_with('-') ? "." / suffix : suffix;
                }
            }
        }
    }
    for (auto& [path, shortPath] : shortPaths) {
        const fs::path nested = path.lexically_normal().lexically_relative(corpusDirectory.lexically_normal());
        if (!corpusDirectory.empty() && !nested.empty() && nested != "." && *nested.begin() != "..") {
            shortPath = shortPaths.at(corpusDirectory) / nested;
        }
    }
    return shortPaths;
}

std::string describeTraining(const ExperimentPlan& plan) {
    const Splits& speech = plan.corpus.speech;
    if (std::ranges::none_of(plan.conditions, &Condition::needsTrainingAudio)) {
        return std::ranges::any_of(plan.conditions, &Condition::isPretrained)
                   ? "No method was trained from the start here."
                   : "No method was trained.";
    }
    if (plan.corpus.isTrainingPaired) {
        return std::format("The NMF methods were trained on a sample of {} training pairs, whose noisy minus clean "
                           "signal is the noise.",
                           speech.train.size());
    }
    return std::format("The NMF methods were trained on {} speech recordings and {}.", speech.train.size(),
                       plan.isPaired() ? "separate noise" : "one noise at a time");
}

/// Empty, or a sentence after a space.
std::string describePretraining(const ExperimentPlan& plan) {
    if (std::ranges::none_of(plan.conditions, &Condition::isPretrained)) {
        return {};
    }
    const bool isAnyAdapted = std::ranges::any_of(plan.conditions, &Condition::isAdapted);
    return std::format(" Sunder's built-in model was pretrained on other data, and {}.",
                       isAnyAdapted ? "the conditions marked as adapted continued its training on the training audio"
                                    : "was not adapted");
}

std::string describeTuning(const ExperimentPlan& plan) {
    if (!plan.options.corpus.hasValidationAudio()) {
        return "There was no validation audio, so every method ran at its default settings.";
    }
    std::string mixtures = "validation utterances, for each noise and SNR";
    if (plan.isPaired()) {
        mixtures = plan.corpus.isTrainingPaired
                       ? "pairs that were held out of the training pairs"
                       : "validation utterances, mixed at " + formatSnr(plan.options.validationSnrDb);
    }
    return std::format("Free settings were chosen by {} on {} {}.", plan.options.getTuningMetric().label,
                       plan.corpus.speech.valid.size(), mixtures);
}

} // namespace

std::string describeProtocol(const ExperimentPlan& plan) {
    return std::format("{} {} Each method was then scored once on {} {}{}. Noisy is the untouched mixture.{}",
                       describeTraining(plan) + describePretraining(plan), describeTuning(plan),
                       plan.corpus.speech.test.size(), plan.isPaired() ? "recorded test pairs" : "test utterances",
                       plan.options.repeats > 1 ? std::format(", with each of {} seeds", plan.options.repeats) : "",
                       plan.options.systems.empty()
                           ? ""
                           : " External systems were neither trained nor tuned here, and their outputs were aligned.");
}

std::string describeComputation(const ExperimentPlan& plan) {
    const std::string mixing =
        plan.isPaired() ? "The noise reference of a pair is its noisy minus its clean signal."
                        : std::format("Test utterance i (from 0, in the order below) is mixed with the test noise from "
                                      "second {} i on, which wraps around and is scaled to the SNR over the utterance.",
                                      computeNoiseOffsetSeconds(1));
    return std::format("Sunder {} computed this at {} Hz, with products in {}. {} SDR, SIR and SAR are BSS Eval 3, "
                       "with 512 taps. Intervals are percentiles of {} resamplings of the utterances: they allow for "
                       "the choice of utterances, but not for that of noises or seeds, and are not corrected for "
                       "multiple comparisons.",
                       plan.version, plan.options.settings.rateHz, plan.bfloat16 ? "bfloat16" : "float32", mixing,
                       bootstrapResamples);
}

ExperimentOptions makeRelativeOptions(ExperimentOptions options) {
    std::vector<fs::path*> paths = options.corpus.listPaths();
    for (ExternalSystem& system : options.systems) {
        system.command = removeAbsolutePaths(system.command);
        if (!system.path.empty()) {
            paths.push_back(&system.path);
        }
    }
    const std::map<fs::path, fs::path> shortPaths = shortenPaths(paths, options.corpus.directory);
    for (fs::path* path : paths) {
        *path = shortPaths.at(*path);
    }
    options.pesq.command = removeAbsolutePaths(options.pesq.command);
    return options;
}

std::string redactCorpusPaths(const ExperimentPlan& plan, std::string message) {
    CorpusRequest corpus = plan.options.corpus;
    for (const auto& [path, shortPath] : shortenPaths(corpus.listPaths(), corpus.directory)) {
        if (path.is_absolute() && path.has_relative_path()) {
            boost::replace_all(message, (path / "").string(), (shortPath / "").string());
        }
    }
    return removeAbsolutePaths(message);
}

} // namespace sunder
