#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/settings_flags.h"
#include "app/cli/stem_output.h"
#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/dataset/pause_finder.h"
#include "core/io/built_in_model.h"
#include "core/methods/universal/universal.h"
#include "core/pipeline/pipeline.h"
#include "core/pipeline/training_checks.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>
#include <set>

namespace sunder::cli {
namespace {

struct DenoiseOptions : StemFlags {
    SettingsFlags settings{makeUniversalSettings()};
    std::vector<AudioFileRef> noise;
    std::vector<TimeRange> noiseRanges;
    bool hasFormatFlag = false;
    bool findsPauses = false;
};

/// Decodes --noise and --noise-range.
TrainingSet loadAdaptationAudio(const DenoiseOptions& options, Pipeline& pipeline, int rateHz, Console& console) {
    Inputs inputs{.noise = options.noise};
    Clips trackClips;
    for (const TimeRange& range : options.noiseRanges) {
        const AudioFileRef source{options.inputs.front().path, range};
        if (options.stems.trackNumber == 0) {
            inputs.noise.push_back(source);
            continue;
        }
        // An AudioFileRef always refers to the default track.
        const MonoOptions track{.rateHz = rateHz, .range = range, .trackNumber = options.stems.trackNumber};
        const DecodedAudio decoded = readMono(source.path, track, console.startTask());
        console.printWarning(decoded.warning);
        trackClips.push_back(makeClip(formatAudioFileRef(source), decoded.audio.samples, rateHz));
    }
    TrainingSet training = pipeline.loadTrainingSet(inputs, rateHz, console.startTask());
    training.noise.append_range(trackClips);
    return training;
}

ModelPtr loadDenoisingModel(const DenoiseOptions& options, const Settings& settings, Console& console) {
    if (options.noise.empty() && options.noiseRanges.empty()) {
        return loadBuiltInModel();
    }
    Pipeline pipeline;
    const TrainingSet training = loadAdaptationAudio(options, pipeline, settings.rateHz, console);
    // The ranges of one file repeat its warning.
    std::set<std::string> printedWarnings;
    for (const std::string& warning : findTrainingWarnings(training, pipeline.cache(), console.startTask())) {
        if (printedWarnings.insert(warning).second) {
            console.printWarning(warning);
        }
    }
    return pipeline.train(training, settings, console.startTask());
}

void printPauses(const DenoiseOptions& options, Console& console) {
    if (options.inputs.size() != 1) {
        throw CLI::ValidationError("--find-pauses", "takes one input");
    }
    constexpr double maxSearchSeconds = 20 * 60; // the recording and its stems then take 230 MB
    const AudioFileRef& input = options.inputs.front();
    const ModelPtr model = loadBuiltInModel();
    const int rateHz = model->settings.rateHz;
    const DecodedAudio decoded = readMono(
        input.path, MonoOptions{rateHz, input.range, options.stems.trackNumber, maxSearchSeconds}, console.startTask());
    console.printWarning(decoded.warning);
    // The default settings have no attenuation limit.
    Stems stems = Separator({model, makeUniversalSettings()}).separate(decoded.audio, console.startTask());
    const Signal speech = std::exchange(stems.speech, {});
    const Signal noise = std::exchange(stems.noise, {});

    const double originSeconds = input.range ? input.range->startSeconds : 0;
    const auto convertToFileTime = [&](double seconds) { return std::round((originSeconds + seconds) * 1000) / 1000; };
    auto pauses = nlohmann::ordered_json::array();
    std::string ranges;
    for (const TimeRange& pause : findPauses(speech, noise, rateHz)) {
        const double start = convertToFileTime(pause.startSeconds);
        const double end = convertToFileTime(pause.endSeconds);
        pauses.push_back({{"start", start}, {"end", end}});
        ranges += std::format("{}{}-{}", ranges.empty() ? "" : ",", start, end);
    }
    console.printResult({{"input", formatAudioFileRef(input)}, {"pauses", pauses}, {"noise_range", ranges}}, ranges);
    if (ranges.empty()) {
        console.printNote(std::format("No pause of {} s or more was found", minimumPauseSeconds));
    }
}

/// The format of the file that -o names, or nullopt if it names a directory or standard output.
std::optional<AudioFormat> resolveOutputFileFormat(const DenoiseOptions& options) {
    const std::filesystem::path output = options.output;
    std::error_code ignoredError;
    const std::optional<AudioFormat> format = findFormatByExtension(output);
    if (std::filesystem::is_directory(output, ignoredError) || (!format && !isAudioFileName(output))) {
        return std::nullopt;
    }
    if (!format) {
        throw CLI::ValidationError(
            "--output",
            std::format("cannot write {} files: use .wav, .flac, .m4a, .mp3 or .opus", output.extension().string()));
    }
    if (options.inputs.size() != 1 || std::filesystem::is_directory(options.inputs.front().path, ignoredError)) {
        throw CLI::ValidationError("--output", "must be a directory if there are several inputs or an input directory");
    }
    if (!options.hasFormatFlag) {
        return format;
    }
    if (const AudioFormatInfo& info = getAudioFormatInfo(options.stems.format);
        info.extension != getAudioFormatInfo(*format).extension) {
        throw CLI::ValidationError("--format", std::format("{} writes a {} file, but the output is {}", info.key,
                                                           info.extension, options.output));
    }
    return options.stems.format;
}

/// NAME.noise.wav for NAME.wav and for NAME.speech.wav.
std::filesystem::path makeRemovedNoisePath(std::filesystem::path speechFile) {
    const std::filesystem::path stem = speechFile.stem();
    const std::string name = stem.extension() == ".speech" ? stem.stem() : stem;
    return speechFile.replace_filename(name + ".noise" + speechFile.extension().string());
}

void runDenoiseCommand(DenoiseOptions& options, Console& console) {
    if (!options.noiseRanges.empty() && !options.hasSingleInputFile()) {
        throw CLI::ValidationError("--noise-range", "takes one input file; otherwise use --noise FILE@START-END");
    }
    if (options.writesNoise && options.output == standardStream) {
        throw CLI::ValidationError("--write-noise", "needs a file or a directory; with -o -, use --stem noise");
    }
    const Settings settings = options.settings.getSettings();
    const auto makeSeparator = [&] {
        SeparatorConfig config = options.config;
        config.model = loadDenoisingModel(options, settings, console);
        config.settings = settings;
        return Separator(std::move(config));
    };
    options.protectedFiles = expandDirectories(options.noise);
    if (const std::optional<AudioFormat> format = resolveOutputFileFormat(options)) {
        options.stems.format = *format;
        const StemPaths paths{options.output,
                              options.writesNoise ? makeRemovedNoisePath(options.output) : std::filesystem::path()};
        separateToFiles(options, paths, makeSeparator, console);
    } else {
        runSeparation(options, makeSeparator, console);
    }
}

/// The directory of the only input file.
std::string findDefaultDenoiseOutput(const DenoiseOptions& options) {
    if (!options.hasSingleInputFile()) {
        throw CLI::ValidationError("--output", "is required for several inputs, a directory or standard input");
    }
    const std::filesystem::path directory = options.inputs.front().path.parent_path();
    return (directory.empty() ? std::filesystem::path(".") : directory) / "";
}

CLI::Option* addNoiseRangeOption(CLI::App& command, std::vector<TimeRange>& ranges) {
    const auto store = [&ranges](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            const std::optional<TimeRange> range = parseTimeRange(text);
            if (!range || range->startSeconds < 0 || range->endSeconds <= range->startSeconds) {
                throw CLI::ValidationError(
                    "--noise-range", std::format("cannot be '{}': it takes START-END in seconds, such as 0-2.5", text));
            }
            ranges.push_back(*range);
        }
    };
    return command
        .add_option_function<std::vector<std::string>>("--noise-range", store,
                                                       "Adapt to these time ranges of the input, which hold no speech")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("START-END,...");
}

} // namespace

void addDenoiseCommand(CLI::App& app, Console& console) {
    CLI::App& command = addCommand(
        app, console,
        {.name = "denoise",
         .summary = "Remove the noise from speech recordings with the built-in model",
         .examples = {"denoise memo.m4a -o clean.m4a", "denoise recordings/ -o clean/ --max-attenuation 15",
                      "denoise memo.m4a -o clean.wav --noise-range 0-2.5", "denoise - -o - < noisy.wav > clean.wav"}});
    const auto options = std::make_shared<DenoiseOptions>();
    options->writesNoise = false;
    options->reportsSnr = true;
    command
        .add_option("-o,--output", options->output,
                    "A .wav, .flac, .m4a, .mp3 or .opus file, the directory for\n"
                    "NAME.speech.wav (default: the input's), or - for standard output")
        ->type_name("FILE|DIR");
    addAudioFilesOption(command, "--noise", options->noise, "Adapt the model to these recordings of the noise alone");
    addNoiseRangeOption(command, options->noiseRanges);
    command.add_flag("--write-noise", options->writesNoise, "Also write the removed noise, as NAME.noise.wav");
    command
        .add_flag("--find-pauses", options->findsPauses,
                  "Only print the pauses in the first 20 minutes, for --noise-range")
        ->excludes("--output", "--noise", "--noise-range", "--write-noise");
    addStemFlags(command, *options);
    command.get_option("input")->required();
    options->settings.addTo(command, [](const Parameter& entry) {
        return entry.key == "max_attenuation" || entry.key == "adaptation_steps" || entry.key == "gain_exponent" ||
               entry.key == "seed";
    });
    command.callback([options, &command, &console] {
        if (options->findsPauses) {
            printPauses(*options, console);
            return;
        }
        options->hasFormatFlag = command.count("--format") > 0;
        if (command.count("--output") == 0) {
            options->output = findDefaultDenoiseOutput(*options);
        }
        runDenoiseCommand(*options, console);
    });
}

} // namespace sunder::cli
