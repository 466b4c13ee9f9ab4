#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/settings_flags.h"
#include "app/cli/stem_output.h"
#include "core/audio/audio_file_ref.h"
#include "core/io/model_file.h"
#include "core/pipeline/pipeline.h"

#include <format>

namespace sunder::cli {
namespace {

struct SeparateOptions : StemFlags {
    std::string model;
    AudioFileRef reference;
    SettingsFlags settings;
};

/// With --method there is no model file, so the first positional argument is an input.
void resolvePositionals(SeparateOptions& options, const CLI::App& command) {
    if (options.settings.isOverridden("method")) {
        options.inputs.insert(options.inputs.begin(), parseAudioFileRef(std::exchange(options.model, {})));
        return;
    }
    if (options.inputs.empty()) {
        throw CLI::RequiredError("input");
    }
    for (const char* flag : {"--preset", "--window", "--rate"}) {
        if (command.count(flag) > 0) {
            throw CLI::ValidationError(flag, "needs --method: a model file fixes this setting");
        }
    }
}

/// A baseline's settings, or the built-in model.
ModelPtr makeUntrainedModel(const Settings& settings) {
    const MethodDescriptor& method = getMethod(settings.method);
    if (method.needsTrainingAudio()) {
        throw CLI::ValidationError("--method",
                                   std::format("{0} needs a model: run 'sunder-cli train --method {0}', and give "
                                               "its file in place of --method",
                                               method.key));
    }
    return method.isPretrained() ? Pipeline().train({}, settings)
                                 : std::make_shared<const Model>(Model{.settings = resolveSettings(settings).settings});
}

/// Decodes the recording and its clean reference for an oracle.
void loadOracleAudio(const SeparateOptions& options, SeparatorConfig& config, Console& console) {
    const AudioFileRef& input = options.inputs.front();
    if (options.reference.path.empty() || !options.hasSingleInputFile() || options.stems.trackNumber != 0) {
        throw CLI::ValidationError("--reference",
                                   "an oracle takes one input file and its clean speech, and no --track");
    }
    Pipeline pipeline;
    const MixturePtr mixture = pipeline.loadMixture({.mixture = input, .testSpeech = options.reference},
                                                    config.model->settings, console.startTask());
    config.mixture = mixture->samples;
    config.reference = mixture->speech;
}

Separator loadSeparator(const SeparateOptions& options, Console& console) {
    SeparatorConfig config = options.config;
    config.model = options.settings.isOverridden("method") ? makeUntrainedModel(options.settings.getSettings())
                                                           : std::make_shared<const Model>(loadModel(options.model));
    config.settings = options.settings.applyOverrides(config.model->settings);
    if (getMethod(config.settings.method).isOracle()) {
        loadOracleAudio(options, config, console);
    } else if (!options.reference.path.empty()) {
        throw CLI::ValidationError("--reference",
                                   "is only for an oracle; 'sunder-cli score' compares with clean speech");
    }
    return Separator(std::move(config));
}

} // namespace

void addSeparateCommand(CLI::App& app, Console& console) {
    CLI::App& command = addCommand(app, console,
                                   {.name = "separate",
                                    .summary = "Split recordings of any length into a speech and a noise stem",
                                    .examples = {"separate fan.npz interview.m4a -o stems/",
                                                 "separate fan.npz recordings/ -o stems/ --format flac24",
                                                 "separate --method logmmse interview.m4a -o stems/",
                                                 "separate fan.npz - -o - < noisy.wav > speech.wav"}});
    const auto options = std::make_shared<SeparateOptions>();
    command.add_option("model", options->model, "A model from train; omit it with --method")
        ->required()
        ->type_name("MODEL.npz");
    command
        .add_option("-o,--output", options->output,
                    "The directory for NAME.speech.wav and NAME.noise.wav, or - for standard output")
        ->required()
        ->type_name("DIR");
    addStemFlags(command, *options);
    addAudioFileOption(command, "--reference", options->reference, "The input's clean speech, for an oracle");
    command
        .add_option("--mute", options->config.constraints.mutedBases,
                    "Indices of bases to mute, from 0: speech first, then noise")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N,N");
    const auto isSeparationParameter = [](const Parameter& entry) {
        return entry.stage == Stage::Separation || entry.key == "precision" || entry.key == "seed";
    };
    options->settings.addTo(command, isSeparationParameter, "the model's");
    const auto isUntrainedMethodParameter = [](const Parameter& entry) {
        return entry.key == "method" || entry.key == "window" || entry.key == "rate";
    };
    options->settings.addTo(command, isUntrainedMethodParameter, "the model's");
    options->settings.addPresetFlag(command);
    command.callback([options, &command, &console] {
        resolvePositionals(*options, command);
        runSeparation(*options, [&] { return loadSeparator(*options, console); }, console);
    });
}

} // namespace sunder::cli
