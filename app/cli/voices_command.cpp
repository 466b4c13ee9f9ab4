#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "core/audio/audio_file.h"
#include "core/features/voices/voice_synthesis.h"
#include "core/features/voices/voice_training.h"

#include <nlohmann/json.hpp>

#include <format>
#include <memory>

namespace sunder::cli {
namespace {

struct VoicesTrainOptions {
    std::vector<std::string> speechPaths;
    std::filesystem::path modelFile;
    IfExists ifExists = IfExists::Fail;
};

void runVoicesTrainCommand(const VoicesTrainOptions& options, Console& console) {
    const auto files =
        listAudioFiles(std::vector<std::filesystem::path>(options.speechPaths.begin(), options.speechPaths.end()));
    std::vector<AudioFileRef> inputs;
    inputs.reserve(files.size());
    for (const std::filesystem::path& file : files) {
        inputs.push_back({file});
    }
    validateOutputPath(options.modelFile, options.ifExists, inputs);

    const TaskContext taskContext = console.startTask();
    const voices::CorpusAnalysis corpus = voices::analyzeCorpus(files, taskContext.makeSubrange(0, 0.5));
    for (const std::string& warning : corpus.warnings) {
        console.printWarning(warning);
    }
    const voices::VoiceModel model = voices::trainVoiceModel(corpus.speakers, taskContext.makeSubrange(0.5, 1));
    writeFile(options.modelFile, voices::encodeVoiceModel(model), options.ifExists);
    console.printResult({{"model", options.modelFile.string()},
                         {"speakers", corpus.speakers.size()},
                         {"states", model.trajectories.cols()}},
                        std::format("{}: {} states from {} speakers", options.modelFile.string(),
                                    model.trajectories.cols(), corpus.speakers.size()));
}

void addVoicesTrainCommand(CLI::App& parent, Console& console) {
    CLI::App& command = addCommand(parent, console,
                                   {.name = "train",
                                    .summary = "Train a voice model on the speech of many speakers",
                                    .examples = {"voices train speech/ -o voices.npz"}});
    const auto options = std::make_shared<VoicesTrainOptions>();
    command
        .add_option("speech", options->speechPaths,
                    "Clean speech: files or directories. A file name up to its\n"
                    "first '_' or '-' is the speaker, of whom 20 s are used")
        ->required()
        ->type_name("PATH");
    addPathOption(command, "-o,--output", options->modelFile, "The voice model to write")
        ->required()
        ->type_name("VOICES.npz");
    addForceFlag(command, options->ifExists);
    command.callback([options, &console] { runVoicesTrainCommand(*options, console); });
}

struct VoicesSynthesizeOptions {
    std::filesystem::path modelFile;
    std::filesystem::path outputDirectory;
    IfExists ifExists = IfExists::Fail;
};

void runVoicesSynthesizeCommand(const VoicesSynthesizeOptions& options, Console& console) {
    if (options.outputDirectory.empty()) {
        throw CLI::ValidationError("--output", "must be a directory name");
    }
    const auto files = voices::writeVoices(voices::readVoiceModel(options.modelFile), options.outputDirectory,
                                           options.ifExists, console.startTask());
    console.printResult({{"directory", options.outputDirectory.string()}, {"voices", files.size()}},
                        std::format("{}: {} synthetic voices", options.outputDirectory.string(), files.size()));
}

void addVoicesSynthesizeCommand(CLI::App& parent, Console& console) {
    CLI::App& command = addCommand(parent, console,
                                   {.name = "synthesize",
                                    .summary = "Write wordless synthetic speech in many voices",
                                    .examples = {"voices synthesize voices.npz -o synthetic/"}});
    const auto options = std::make_shared<VoicesSynthesizeOptions>();
    addPathOption(command, "model", options->modelFile, "A model from voices train")
        ->required()
        ->type_name("VOICES.npz");
    addPathOption(command, "-o,--output", options->outputDirectory,
                  "Receives train/ and valid/, one file for each voice")
        ->required()
        ->type_name("DIRECTORY");
    addForceFlag(command, options->ifExists);
    command.callback([options, &console] { runVoicesSynthesizeCommand(*options, console); });
}

} // namespace

void addVoicesCommand(CLI::App& app, Console& console) {
    CLI::App& command = *app.add_subcommand("voices", "Train a voice model, or generate synthetic training speech");
    command.require_subcommand(1);
    addVoicesTrainCommand(command, console);
    addVoicesSynthesizeCommand(command, console);
}

} // namespace sunder::cli
