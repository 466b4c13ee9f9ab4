#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/model_summary.h"
#include "app/cli/settings_flags.h"
#include "core/dataset/built_in_speech.h"
#include "core/features/analysis/bases.h"
#include "core/io/model_file.h"
#include "core/pipeline/training_checks.h"
#include "core/pipeline/tuning_summary.h"

#include <nlohmann/json.hpp>

#include <format>

namespace sunder::cli {
namespace {

using Json = nlohmann::ordered_json;

struct TrainOptions {
    Inputs inputs;
    SettingsFlags settings;
    std::string output;
    IfExists ifExists = IfExists::Fail;
    bool useBuiltInSpeech = false;
    bool tune = false;
    int tuningSeedCount = 1;
};

struct TuningResult {
    Settings chosen;
    Json json;
    std::string text;
};

/// Returns the method's tuning axes, except those whose parameter was set by a flag.
std::vector<TuningAxis> selectTuningAxes(const TrainOptions& options, const Settings& settings) {
    std::vector<TuningAxis> axes = getSweepAxes(settings);
    std::erase_if(axes, [&](const TuningAxis& axis) { return options.settings.isOverridden(axis.key); });
    if (axes.empty()) {
        throw CLI::ValidationError("--tune", "has no parameter to tune: each one was set by a flag");
    }
    return axes;
}

void addValidationScores(Json& object, const Scores& scores) {
    for (const auto member : {&Scores::siSdr, &Scores::sdr}) {
        const std::string key(findMetric(member).key);
        const Score& score = scores.*member;
        object[key] = score ? Json(*score) : Json();
        if (!score) {
            object[key + "_reason"] = score.error();
        }
    }
}

/// Null if there is no interval.
Json serializeTuningInterval(const TuningEstimate& estimate) {
    return estimate.hasInterval() ? Json::array({estimate.interval.low, estimate.interval.high}) : Json();
}

Json serializeGridPoint(const Sweep& sweep, const SweepSummary& summary, std::size_t index) {
    const SweepPoint& point = sweep.points[index];
    Json object;
    for (const TuningAxis& axis : sweep.axes) {
        object[std::string(axis.key)] = getParameter(axis.key).get(point.settings);
    }
    addValidationScores(object, point.scores);
    const TuningEstimate estimate = estimatePointScore(point, findMetric(defaultTuningScore));
    object["interval"] = serializeTuningInterval(estimate);
    object["mixture_count"] = estimate.mixtureCount;
    object["tied_with_best"] = summary.isTied.empty() ? Json() : Json(static_cast<bool>(summary.isTied[index]));
    return object;
}

Json serializeSweep(const Sweep& sweep, const SweepSummary& summary) {
    Json json{{"chosen", serializeGridPoint(sweep, summary, summary.bestIndex)},
              {"seed_count", summary.bestScore.seedCount},
              {"tied_count", summary.tiedCount ? Json(*summary.tiedCount) : Json()},
              {"uncertainty", summary.uncertaintyText}};
    Json& tradeOff = json["trade_off"];
    tradeOff["reference"] =
        summary.referenceIndex ? serializeGridPoint(sweep, summary, *summary.referenceIndex) : Json();
    tradeOff["improvement"] = summary.improvement.mixtureCount > 0 ? Json(summary.improvement.interval.value) : Json();
    tradeOff["interval"] = serializeTuningInterval(summary.improvement);
    tradeOff["text"] = summary.tradeOffText;
    for (std::size_t index = 0; index < sweep.points.size(); ++index) {
        json["points"].push_back(serializeGridPoint(sweep, summary, index));
    }
    addValidationScores(json["unprocessed"], sweep.unprocessed);
    return json;
}

std::string formatSweep(const Sweep& sweep, const SweepSummary& summary) {
    const Metric& metric = findMetric(defaultTuningScore);
    const Settings& chosen = sweep.points[summary.bestIndex].settings;
    std::string text = "tuned     ";
    for (const TuningAxis& axis : sweep.axes) {
        const Parameter& tunedParameter = getParameter(axis.key);
        text += tunedParameter.flag() + " " + tunedParameter.format(tunedParameter.get(chosen)) + " ";
    }
    text +=
        std::format("(best of {}, at {:g} dB SNR)\nscore     validation {} in dB: {}; unprocessed {}\nties      {}\n",
                    sweep.points.size(), chosen.snrDb, metric.label, formatTuningEstimate(summary.bestScore, metric),
                    metric.format(sweep.unprocessed), summary.uncertaintyText);
    return summary.tradeOffText.empty() ? text : text + "trade-off " + summary.tradeOffText + '\n';
}

TuningResult tuneSettings(Pipeline& pipeline, const Inputs& inputs, const SweepRequest& request, Console& console) {
    const Inputs validation{.speech = inputs.validationSpeech, .noise = inputs.validationNoise};
    for (const std::string& warning :
         pipeline.loadTrainingSet(validation, resolveRateHz(request.settings), console.startTask()).collectWarnings()) {
        console.printWarning(warning);
    }
    const TuningSet set = loadTuningSet(pipeline, selectTuningInputs(inputs, request.settings.method), request.settings,
                                        console.startTask());
    if (set.usesHeldOutAudio && makeTrainingConfig(request.settings).usesTrainingAudio(!inputs.noise.empty())) {
        console.printNote("Part of the training audio is held out for tuning. The model is then trained on all of it.");
    }
    const Sweep sweep = runGridSearch(pipeline, set, request, console.startTask());
    const Metric& metric = findMetric(defaultTuningScore);
    const SweepSummary summary = summarizeSweep(sweep, metric);
    const SweepPoint& best = sweep.points[summary.bestIndex];
    std::vector<std::string> notes = sweep.getBoundaryWarnings(best);
    if (const auto warning = sweep.findDegradationWarning(best, metric)) {
        notes.push_back(*warning);
    }
    for (const std::string& note : notes) {
        console.printWarning(note);
    }
    TuningResult tuning{.chosen = best.settings, .text = formatSweep(sweep, summary)};
    tuning.json = serializeSweep(sweep, summary);
    tuning.json["held_out"] = set.usesHeldOutAudio;
    tuning.json["notes"] = notes;
    return tuning;
}

/// Adds the training voices, and the validation voices if tuning has no other validation speech.
void addBuiltInSpeechInputs(TrainOptions& options) {
    const BuiltInSpeech speech = findBuiltInSpeech();
    const auto appendFiles = [](std::vector<AudioFileRef>& files, const std::vector<std::filesystem::path>& paths) {
        for (const std::filesystem::path& path : paths) {
            files.push_back({path});
        }
    };
    appendFiles(options.inputs.speech, speech.training);
    if (options.tune && options.inputs.validationSpeech.empty()) {
        appendFiles(options.inputs.validationSpeech, speech.validation);
    }
}

/// Throws a usage error unless the flags give the audio that training and tuning `method` need.
void requireTrainAudioFlags(const TrainOptions& options, const MethodDescriptor& method) {
    if (method.inputs.speech && options.inputs.speech.empty()) {
        throw CLI::RequiredError(
            "--speech is required, or --built-in-speech to train on the voices that come with Sunder",
            CLI::ExitCodes::RequiredError);
    }
    if (method.inputs.noise && options.inputs.noise.empty()) {
        throw CLI::RequiredError("--noise");
    }
    if (const std::string sources = findMissingTuningSources(options.inputs); options.tune && !sources.empty()) {
        throw CLI::ValidationError("--tune",
                                   "needs " + sources +
                                       " to tune on: give --valid-speech and --valid-noise, or --speech and "
                                       "--noise to hold some out from. --built-in-speech supplies the speech");
    }
}

void printIneffectiveTrainFlags(const TrainOptions& options, const TrainingConfig& config, Console& console) {
    const MethodDescriptor& method = *config.method;
    const auto printFlagIf = [&](bool isIneffective, const std::string& flag) {
        if (isIneffective) {
            console.printNote(flag + " has no effect on --method " + std::string(method.key) + ".");
        }
    };
    for (const Parameter& parameter : getParameters()) {
        printFlagIf(!method.usesParameter(parameter.key) && options.settings.isOverridden(parameter.key),
                    parameter.flag());
        if (!parameter.isStoredInModel && options.settings.isOverridden(parameter.key)) {
            console.printNote(parameter.flag() + " is not stored in the model: give it to separate.");
        }
    }
    printFlagIf(resolveSeedCount(method.method, options.tuningSeedCount) != options.tuningSeedCount, "--tune-seeds");
    if (config.usesTrainingAudio(!options.inputs.noise.empty())) {
        return;
    }
    const Inputs tuningInputs = options.tune ? selectTuningInputs(options.inputs, method.method) : Inputs();
    const bool isSpeechUnused = !options.inputs.speech.empty() && tuningInputs.speech.empty();
    const bool isNoiseUnused = !options.inputs.noise.empty() && tuningInputs.noise.empty();
    if (!method.isPretrained()) {
        printFlagIf(isSpeechUnused && !options.useBuiltInSpeech, "--speech");
        printFlagIf(isNoiseUnused, "--noise");
    } else if (isSpeechUnused || isNoiseUnused) {
        console.printNote("The built-in model is not adapted: that needs --noise, and --adaptation-steps above 0.");
    }
}

void runTrainCommand(TrainOptions options, Console& console) {
    if (options.useBuiltInSpeech) {
        addBuiltInSpeechInputs(options);
    }
    TuningResult tuning{.chosen = options.settings.getSettings()};
    const MethodDescriptor& method = getMethod(tuning.chosen.method);
    requireTrainAudioFlags(options, method);
    const std::vector<TuningAxis> axes =
        options.tune ? selectTuningAxes(options, tuning.chosen) : std::vector<TuningAxis>();
    const Inputs& inputs = options.inputs;
    for (const auto* sources : {&inputs.speech, &inputs.noise, &inputs.validationSpeech, &inputs.validationNoise}) {
        validateOutputPath(options.output, options.ifExists, *sources);
    }
    const TrainingConfig config = makeTrainingConfig(tuning.chosen);
    printIneffectiveTrainFlags(options, config, console);

    Pipeline pipeline;
    const TrainingSet training = config.usesTrainingAudio(!inputs.noise.empty())
                                     ? pipeline.loadTrainingSet(inputs, config.stft.rateHz, console.startTask())
                                     : TrainingSet();
    std::vector<std::string> warnings = findTrainingWarnings(training, pipeline.cache(), console.startTask());
    for (const std::string& warning : warnings) {
        console.printWarning(warning);
    }
    if (options.tune) {
        tuning = tuneSettings(pipeline, inputs,
                              {.settings = tuning.chosen, .axes = axes, .seedCount = options.tuningSeedCount}, console);
    }
    const ModelPtr model = pipeline.train(training, tuning.chosen, console.startTask());
    if (method.needsTrainingAudio()) {
        const std::string warning = formatCollapseWarning(
            model->settings, computeBasisStatistics(*model, training, console.startTask().withoutProgress()));
        if (!warning.empty()) {
            console.printWarning(warnings.emplace_back(warning));
        }
    }
    saveModel(*model, options.output, options.ifExists);

    Json json = serializeModelSummary(*model, options.output);
    json["warnings"] = warnings;
    json["tuning"] = tuning.json;
    console.printResult(json, formatModelSummary(*model, options.output) + tuning.text);
}

} // namespace

void addTrainCommand(CLI::App& app, Console& console) {
    CLI::App& command =
        addCommand(app, console,
                   {.name = "train",
                    .summary = "Learn a speech and a noise dictionary, and save them as a model",
                    .examples = {"train --speech speech/ --noise fan.wav -o fan.npz",
                                 "train --speech speech/ --noise interview.m4a@0-12.5 -o room.npz --preset paper",
                                 "train --speech speech/ --noise fan.wav -o fan.npz --tune --snr 5",
                                 "train --built-in-speech --noise fan.wav -o fan.npz --tune",
                                 "train --method universal --noise interview.m4a@0-12.5 -o room.npz",
                                 "train --method wiener -o wiener.npz"}});
    const auto options = std::make_shared<TrainOptions>();
    Inputs& inputs = options->inputs;
    addAudioFilesOption(command, "--speech", inputs.speech,
                        "Clean speech: files, directories or FILE@START-END in seconds\n(required, except for "
                        "universal, baselines and oracles)");
    command.add_flag("--built-in-speech", options->useBuiltInSpeech,
                     "Train on the voices that come with Sunder, in addition to any --speech.\nWith --tune, other "
                     "built-in voices are the default validation speech");
    addAudioFilesOption(command, "--noise", inputs.noise,
                        "Noise without speech: files, directories or FILE@START-END\n(required, except for baselines "
                        "and oracles; universal adapts to it)");
    command.add_option("-o,--output", options->output, "The model to write")->required()->type_name("MODEL.npz");
    addForceFlag(command, options->ifExists);
    CLI::Option* tuneFlag = command.add_flag("--tune", options->tune,
                                             "Choose the method's weights that are not given (Standard: sparsity)\n"
                                             "by the SI-SDR of validation mixtures at --snr");
    command
        .add_option("--tune-seeds", options->tuningSeedCount,
                    "Repeat the tuning with N seeds, starting at --seed, so that\n"
                    "its intervals include seed variation (default: 1)")
        ->check(CLI::Range(1, maxTuningSeedCount).description(""))
        ->type_name("N")
        ->needs(tuneFlag);
    addAudioFilesOption(command, "--valid-speech", inputs.validationSpeech,
                        "Speech to tune on (default: held-out training audio)")
        ->needs(tuneFlag);
    addAudioFilesOption(command, "--valid-noise", inputs.validationNoise,
                        "Noise to tune on (default: held-out training audio)")
        ->needs(tuneFlag);
    options->settings.addPresetFlag(command);
    options->settings.addTo(command, [](const Parameter&) { return true; });
    command.callback([options, &console] { runTrainCommand(*options, console); });
}

} // namespace sunder::cli
