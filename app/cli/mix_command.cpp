#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/settings_flags.h"
#include "core/audio/audio_file.h"
#include "core/audio/reader.h"
#include "core/pipeline/pipeline.h"

#include <nlohmann/json.hpp>

namespace sunder::cli {
namespace {

struct MixOptions {
    std::array<AudioFileRef, 2> sources; ///< the speech and the noise
    double offsetSeconds = 0;
    SettingsFlags settings;
    std::string output;
    std::string noiseOutput;
    IfExists ifExists = IfExists::Fail;
};

void runMixCommand(const MixOptions& options, Console& console) {
    const Settings settings = options.settings.getSettings();
    if (options.output.empty() || options.output == options.noiseOutput) {
        throw CLI::ValidationError("--output", "must be a file name that differs from --noise-output");
    }
    for (const std::string& file : {options.output, options.noiseOutput}) {
        if (!file.empty() && file != standardStream) {
            validateOutputPath(file, options.ifExists, options.sources);
        }
    }
    Pipeline pipeline;
    const ClipPtr speech = pipeline.loadClip(options.sources[0], settings.rateHz, console.startTask());
    const ClipPtr noise = pipeline.loadClip(options.sources[1], settings.rateHz, console.startTask());
    for (const ClipPtr& clip : {speech, noise}) {
        console.printWarning(clip->warning);
        console.printWarning(clip->samples.isZero(0) ? clip->origin.name + ": is silent, so the mixture has no SNR"
                                                     : "");
    }
    const MixturePtr mixture = mixAtSnr(*speech, *noise, settings.snrDb, options.offsetSeconds);
    const auto makeEncoding = [&](const std::string& file) {
        return AudioEncoding{.rateHz = settings.rateHz,
                             .format = findFormatByExtension(file).value_or(AudioFormat::FloatWav),
                             .expectedLength = mixture->samples.size()};
    };
    AudioWriter mixtureWriter(options.output, makeEncoding(options.output), options.ifExists);
    mixtureWriter.write(mixture->samples);
    std::vector writers{&mixtureWriter};
    std::optional<AudioWriter> noiseWriter;
    if (!options.noiseOutput.empty()) {
        writers.push_back(
            &noiseWriter.emplace(options.noiseOutput, makeEncoding(options.noiseOutput), options.ifExists));
        noiseWriter->write(*mixture->noise);
    }
    AudioWriter::commitTogether(writers);
    for (const AudioWriter* writer : writers) {
        console.printWarning(writer->getWarning());
    }
    if (options.output != standardStream && options.noiseOutput != standardStream) {
        console.printResult({{"mixture", options.output},
                             {"rate", settings.rateHz},
                             {"frames", mixture->samples.size()},
                             {"snr_db", settings.snrDb}},
                            options.output);
    }
}

} // namespace

void addMixCommand(CLI::App& app, Console& console) {
    CLI::App& command =
        addCommand(app, console,
                   {.name = "mix",
                    .summary = "Make a mono test mixture of speech and noise at an SNR",
                    .examples = {"mix clean.wav fan.wav --snr 5 -o noisy.wav --noise-output added.wav"}});
    const auto options = std::make_shared<MixOptions>();
    addAudioFileOption(command, "speech", options->sources[0], "Clean speech, which keeps its level")->required();
    addAudioFileOption(command, "noise", options->sources[1], "Noise, which is looped if it is too short")->required();
    command.add_option("-o,--output", options->output, "The mixture: float WAV, or .flac, .m4a, .mp3 or .opus")
        ->required()
        ->type_name("FILE");
    command.add_option("--noise-output", options->noiseOutput, "Also write the noise as it was added, for score")
        ->type_name("FILE");
    const auto validateOffset = [](const std::string& text) {
        double seconds = -1;
        return CLI::detail::lexical_cast(text, seconds) && seconds >= 0 && seconds < 1e9 ? "" : "must be 0 s or more";
    };
    command.add_option("--offset", options->offsetSeconds, "The start time in the noise (default 0)")
        ->check(validateOffset)
        ->type_name("SECONDS");
    addForceFlag(command, options->ifExists);
    options->settings.addTo(command,
                            [](const Parameter& entry) { return entry.stage == Stage::Mixing || entry.key == "rate"; });
    command.callback([options, &console] { runMixCommand(*options, console); });
}

} // namespace sunder::cli
