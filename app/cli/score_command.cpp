#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/pesq_flags.h"
#include "app/cli/score_output.h"

#include <nlohmann/json.hpp>

#include <format>
#include <ranges>

namespace sunder::cli {
namespace {

struct ScoreCommandOptions {
    FilesToScore inputs;
    std::optional<std::filesystem::path> csvFile;
    IfExists ifExists = IfExists::Fail;
};

void runScoreOnFiles(const ScoreCommandOptions& options, Console& console) {
    const FilesToScore& files = options.inputs;
    if (options.csvFile) {
        throw CLI::ValidationError("--csv", "needs a directory of estimates");
    }
    const FileScores result = scoreFiles(files, console.startTask());
    for (const std::string& warning : result.warnings) {
        console.printWarning(warning);
    }
    console.printResult(serializeFileScores(result, files.pesq), formatFileScores(result, files.pesq));
}

void warnOfUnmatchedFiles(std::span<const std::filesystem::path> files, std::string_view description,
                          Console& console) {
    constexpr std::size_t maxListedCount = 10;
    for (const std::filesystem::path& file : files | std::views::take(maxListedCount)) {
        console.printWarning(
            std::format("{}: has no {} of the same name, and is not scored", file.string(), description));
    }
    if (files.size() > maxListedCount) {
        console.printWarning(
            std::format("{} more files have no {}; --json lists them", files.size() - maxListedCount, description));
    }
}

void runScoreOnDirectories(const ScoreCommandOptions& options, Console& console) {
    const FilesToScore& directories = options.inputs;
    if (options.csvFile) {
        std::vector inputs{directories.estimate, directories.reference, directories.mixture,
                           directories.noiseReference};
        std::erase_if(inputs, [](const AudioFileRef& input) { return input.path.empty(); });
        validateOutputPath(*options.csvFile, options.ifExists, expandDirectories(inputs));
    }
    const DirectoryScores result = scoreDirectories(directories, console.startTask());
    if (options.csvFile) {
        writeFile(*options.csvFile, formatItemScoresCsv(result, directories.pesq), options.ifExists);
    }
    console.printResult(serializeDirectoryScores(result, directories.pesq),
                        formatDirectoryScores(result, directories.pesq));
    std::size_t failedCount = 0;
    for (const ScoredFileItem& item : result.items) {
        if (!item.scores) {
            ++failedCount;
            console.reportError(item.name + ": " + item.scores.error());
            continue;
        }
        for (const std::string& warning : item.scores->warnings) {
            console.printWarning(warning);
        }
    }
    warnOfUnmatchedFiles(result.unmatchedEstimates, "reference", console);
    warnOfUnmatchedFiles(result.unmatchedReferences, "estimate", console);
    console.printNote(std::format("{} scored, {} failed, {} unmatched", result.items.size() - failedCount, failedCount,
                                  result.unmatchedEstimates.size() + result.unmatchedReferences.size()));
}

} // namespace

void addScoreCommand(CLI::App& app, Console& console) {
    CLI::App& command =
        addCommand(app, console,
                   {.name = "score",
                    .summary = "Score an estimate of speech, or a directory of them, against the clean reference",
                    .examples = {"score stems/mix.speech.wav --reference clean.wav --noise-reference noise.wav",
                                 "score estimate.flac --reference clean.flac --json",
                                 "score enhanced/ --reference clean/ --mixture noisy/ --csv scores.csv"}});
    const auto options = std::make_shared<ScoreCommandOptions>();
    FilesToScore& inputs = options->inputs;
    addAudioFileOption(command, "estimate", inputs.estimate,
                       "The separated speech: a file, or a directory whose files are matched by name")
        ->required()
        ->type_name("PATH");
    addAudioFileOption(command, "--reference", inputs.reference, "The clean speech")->required()->type_name("PATH");
    addAudioFileOption(command, "--noise-reference", inputs.noiseReference, "The noise that was added, for SIR and SAR")
        ->type_name("PATH");
    addAudioFileOption(command, "--mixture", inputs.mixture,
                       "The unprocessed audio, to compare with (default: the sum of the two references)")
        ->type_name("PATH");
    command.add_flag_callback(
        "--no-align", [options] { options->inputs.align = false; }, "Do not compensate for a lag");
    command.add_flag("--trim", inputs.trim, "Truncate all files to the shortest, instead of rejecting unequal lengths");
    addPesqFlags(command, inputs.pesq);
    command
        .add_option_function<std::string>(
            "--csv", [options](const std::string& text) { options->csvFile = text; },
            "With directories, also write each item's scores to this file")
        ->type_name("FILE");
    addForceFlag(command, options->ifExists);
    command.callback([options, &console] {
        std::error_code ignoredError;
        const bool hasDirectory = std::filesystem::is_directory(options->inputs.estimate.path, ignoredError) ||
                                  std::filesystem::is_directory(options->inputs.reference.path, ignoredError);
        (hasDirectory ? runScoreOnDirectories : runScoreOnFiles)(*options, console);
    });
}

} // namespace sunder::cli
