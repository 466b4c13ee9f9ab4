#include "app/cli/experiment_flags.h"

#include "app/cli/flags.h"
#include "app/cli/pesq_flags.h"
#include "core/base/error.h"

#include <boost/algorithm/string/join.hpp>

#include <format>
#include <ranges>

namespace sunder::cli {
namespace {

CLI::Option* addListOption(CLI::App& command, const std::string& name, std::vector<std::string>& items,
                           const std::string& help) {
    return command.add_option(name, items, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

} // namespace

void ExperimentFlags::addTo(CLI::App& command) {
    addCorpusFlags(command);
    addConditionFlags(command);
    addListOption(command, "--snr", snrs_, "The SNRs of generated mixtures in dB (default 0,5)");
    command.add_option("--repeats", options_.repeats, "Run with N seeds, counting up from --seed (default 1)")
        ->type_name("N");
    command.add_option("--tune-by", options_.tuningMetric, "The validation score that chooses settings (default sdr)")
        ->type_name("SCORE");
    addPesqFlags(command, options_.pesq);
    command
        .add_option("--preset", preset_,
                    "recommended: its settings in place of the paper's, which are the default here\n"
                    "paper: also the paper's split of TIMIT, and its four noises")
        ->check(CLI::IsMember(std::vector<std::string>{"paper", "recommended"}).description(""))
        ->type_name("NAME");
    settings_.addTo(command, [](const Parameter& entry) { return isSharedSetting(entry.key); });
}

void ExperimentFlags::addCorpusFlags(CLI::App& command) {
    CorpusRequest& corpus = options_.corpus;
    addPathOption(
        command, "corpus", corpus.directory,
        "speech/{train,valid,test} and noise/NAME/{train,valid,test}; TIMIT;\nor any directory of speech, with --noise")
        ->type_name("DIR");
    const std::string group = "Corpus";
    const auto addDirectory = [&](const std::string& name, std::filesystem::path& path, const std::string& help) {
        addPathOption(command, name, path, help)->type_name("DIR")->group(group);
    };
    addDirectory("--noise-folder", corpus.noiseDirectory, "The noises, such as NOISEX-92, if they are not in CORPUS");
    addListOption(command, "--noises", corpus.noises, "The corpus's noises to use (default: all)")->group(group);
    addAudioFilesOption(command, "--noise", corpus.extraNoises, "Further noises, each of which is split by time")
        ->group(group);
    addDirectory("--clean", corpus.testPairs.clean, "The clean references of recorded test pairs, in place of CORPUS");
    addDirectory("--noisy", corpus.testPairs.noisy, "Their noisy recordings, matched by name");
    addDirectory("--train-clean", corpus.trainingPairs.clean, "The clean recordings of training pairs");
    addDirectory("--train-noisy", corpus.trainingPairs.noisy, "Their noisy recordings. The difference is the noise");
    command
        .add_option("--train-seconds", corpus.trainingSeconds,
                    std::format("The training speech to sample from pairs or a plain directory (default {})",
                                CorpusRequest::defaultTrainingSeconds))
        ->type_name("S")
        ->group(group);
    const std::array descriptions{"Training {}, in place of CORPUS",
                                  "Validation {} (default: held out of the training {})",
                                  "Test {} (default: held out of the training {})"};
    for (const auto& [source, files] : {std::pair{"speech", &corpus.speechFiles}, {"noise", &corpus.noiseFiles}}) {
        for (const auto& [partName, list, description] :
             std::views::zip(Splits::partNames, files->parts(), descriptions)) {
            addAudioFilesOption(command, std::format("--{}-{}", partName, source), *list,
                                std::vformat(description, std::make_format_args(source, source)))
                ->group(group);
        }
    }
    addAudioFilesOption(command, "--test-mixture", corpus.testMixtures, "The noisy recording of each --test-speech")
        ->group(group);
    command
        .add_option("--valid-snr", validationSnr_,
                    "The SNR for tuning, if only the test set consists of pairs (default 0)")
        ->type_name("DB")
        ->group(group);
}

void ExperimentFlags::addConditionFlags(CLI::App& command) {
    addListOption(command, "--methods", methods_,
                  "Any of " + boost::join(listConditionNames(), ", ") + "\n(default " +
                      boost::join(listDefaultConditionNames(), ",") + "; without training audio " +
                      boost::join(listUntrainedConditionNames(), ",") +
                      ").\nFix a setting as in standard:window=1024, or give its grid as in cre:lambda_s=0.3/0.5/0.7");
    command
        .add_option("--system", systems_,
                    "An external system: 'NAME=COMMAND {input} {output}', or NAME=DIRECTORY of its outputs. Repeatable")
        ->allow_extra_args(false)
        ->type_name("NAME=...");
    command
        .add_option(
            "--system-timeout", systemTimeoutSeconds_,
            std::format("The timeout of a system's command for one mixture (default {})", systemTimeoutSeconds_))
        ->type_name("S");
    command
        .add_option("--baseline", options_.baseline,
                    "The method or system that improvements are relative to (default standard)")
        ->type_name("NAME");
}

void ExperimentFlags::resolveSnrs(ExperimentOptions& options) const {
    const auto parseSnr = [](const std::string& text) {
        return getParameter("snr").parse(CLI::detail::trim_copy(text));
    };
    const CorpusRequest& corpus = options.corpus;
    if (!snrs_.empty()) {
        if (corpus.isPaired()) {
            throw Error("--snr cannot be used with recorded pairs, whose noise level is part of the recordings");
        }
        options.snrsDb = {std::from_range, snrs_ | std::views::transform(parseSnr)};
    }
    if (!validationSnr_.empty()) {
        if (!corpus.isPaired() || !corpus.trainingPairs.empty() || !corpus.hasValidationAudio()) {
            throw Error("--valid-snr applies only to recorded test pairs with separate speech and noise to tune on");
        }
        options.validationSnrDb = parseSnr(validationSnr_);
    }
}

ExperimentOptions ExperimentFlags::resolveOptions() const {
    ExperimentOptions options = options_;
    options.corpus.paperPreset = preset_ == "paper" && !options.corpus.directory.empty();
    options.settings = settings_.applyOverrides(preset_.empty() ? getPaperSettings() : findPreset(preset_).settings);
    if (!methods_.empty()) {
        options.conditions = methods_;
    } else if (!options.corpus.hasTrainingAudio()) {
        options.conditions = listUntrainedConditionNames();
    }
    try {
        resolveSnrs(options);
        for (const std::string& text : systems_) {
            options.systems.push_back(parseExternalSystem(text));
            options.systems.back().timeoutSeconds = systemTimeoutSeconds_;
        }
        std::ignore = makePlan(options, {});
    } catch (const Error& error) {
        throw CLI::ValidationError(error.what());
    }
    return options;
}

} // namespace sunder::cli
