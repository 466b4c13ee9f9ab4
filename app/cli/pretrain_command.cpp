#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "core/features/pretraining/pretraining_run.h"

#include <nlohmann/json.hpp>

#include <format>

namespace sunder::cli {
namespace {

void runPretrainCommand(const pretraining::RunOptions& options, Console& console) {
    if (options.outputDirectory.empty()) {
        throw CLI::ValidationError("--output", "must be a directory name");
    }
    const auto printInterval = [&](const pretraining::LossRecord& record, double stepsPerSecond) {
        console.printNote(std::format("step {}/{}: training loss {:.6g}, validation loss {:.6g}, {:.2f} steps/s",
                                      record.step, options.training.stepCount, record.trainingLoss,
                                      record.validationLoss, stepsPerSecond));
    };
    const pretraining::RunObserver observer{
        .onNote = [&](std::string_view message) { console.printNote(message); },
        .onWarning = [&](std::string_view message) { console.printWarning(message); },
        .onInterval = printInterval};
    const pretraining::RunResult result = pretraining::runPretraining(options, observer, console.startTask());
    auto losses = nlohmann::ordered_json::array();
    for (const pretraining::LossRecord& record : result.losses) {
        losses.push_back({{"step", record.step},
                          {"training_loss", record.trainingLoss},
                          {"validation_loss", record.validationLoss}});
    }
    console.printResult({{"model", result.modelFile.string()},
                         {"steps", options.training.stepCount},
                         {"resumed_steps", result.resumedStepCount},
                         {"seed", options.training.seed},
                         {"losses", losses}},
                        result.modelFile.string());
}

} // namespace

void addPretrainCommand(CLI::App& app, Console& console) {
    CLI::App& command = addCommand(app, console,
                                   {.name = "pretrain",
                                    .summary = "Train a Universal model on a large corpus, or resume its training",
                                    .examples = {"pretrain data/ -o run/", "pretrain data/ -o run/ --steps 40000"}});
    const auto options = std::make_shared<pretraining::RunOptions>();
    addPathOption(command, "data", options->corpusDirectory,
                  "The corpus: {train,valid}/{speech,noise,music}/GROUP/FILES\n"
                  "and {train,valid}/pairs/GROUP/{clean,noisy}/FILES")
        ->required()
        ->type_name("DIRECTORY");
    addPathOption(command, "-o,--output", options->outputDirectory,
                  "Receives the checkpoints, losses.csv and universal.npz.\n"
                  "Training resumes from its newest checkpoint")
        ->required()
        ->type_name("DIRECTORY");
    const auto stepRange = CLI::Range(1, 100'000'000).description("");
    command
        .add_option("--steps", options->training.stepCount,
                    std::format("The total number of optimizer steps (default {}).\n"
                                "A resumed run accepts any value from its completed steps\n"
                                "up, and the learning rate schedule then changes",
                                options->training.stepCount))
        ->check(stepRange)
        ->type_name("N");
    command
        .add_option("--seed", options->training.seed,
                    std::format("The random seed (default {}); a resumed run needs the same", options->training.seed))
        ->type_name("N");
    command
        .add_option("--checkpoint-interval", options->checkpointIntervalSteps,
                    std::format("Validate and write a checkpoint and a model at this\ninterval (default {}). Ctrl-C "
                                "also writes a checkpoint",
                                options->checkpointIntervalSteps))
        ->check(stepRange)
        ->type_name("STEPS");
    command.callback([options, &console] { runPretrainCommand(*options, console); });
}

} // namespace sunder::cli
