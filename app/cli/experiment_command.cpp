#include "app/cli/commands.h"
#include "app/cli/experiment_flags.h"
#include "app/cli/flags.h"
#include "core/features/experiment/manifest.h"
#include "core/features/experiment/outputs.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/tables.h"

#include <boost/algorithm/string/join.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

namespace sunder::cli {
namespace fs = std::filesystem;
namespace {

struct ExperimentArguments {
    ExperimentFlags flags;
    std::string output;
    std::string mixtureDirectory;
    std::string shard;
    std::vector<std::string> shardDirectories;
    IfExists ifDifferent = IfExists::Fail;
};

/// Returns nullopt for an empty `text`. Throws CLI::ValidationError.
std::optional<Shard> parseShardArgument(const std::string& text) {
    try {
        return text.empty() ? std::nullopt : std::optional(parseShard(text));
    } catch (const Error& error) {
        throw CLI::ValidationError(error.what());
    }
}

nlohmann::ordered_json serializeSystemSummaries(const ExperimentResults& results) {
    using Json = nlohmann::ordered_json;
    Json rows = Json::array();
    for (const SystemSummary& system : summarizeSystems(results)) {
        rows.push_back(Json{
            {"name", results.plan.conditions[system.condition].key},
            {"mixtures", system.mixtureCount},
            {"failures", system.failureCount},
            {"first_failure", system.failureCount > 0 ? Json(system.firstFailure) : Json()},
            {"lag_samples",
             {{"min", system.minLagSamples}, {"median", system.medianLagSamples}, {"max", system.maxLagSamples}}}});
    }
    return rows;
}

/// A failed mixture is a failed item of a batch: the other results are written, and the exit status is 1.
void reportSystemFailures(const ExperimentResults& results, Console& console) {
    for (const std::string& sentence : describeSystemFailures(results)) {
        console.reportError(sentence);
    }
}

nlohmann::ordered_json serializeExperimentSummary(const ExperimentPlan& plan, const Summary& summary) {
    using Json = nlohmann::ordered_json;
    const auto serializeAverage = [](const Average& statistic) {
        return Json{{"n", statistic.count},
                    {"mean", statistic.interval.value},
                    {"low", statistic.interval.low},
                    {"high", statistic.interval.high}};
    };
    const std::vector<ScoreColumn> columns = plan.columns();
    Json rows = Json::array();
    for (const auto& [slice, statistic] : summary) {
        Json row{{"noise", slice.noise == allNoises ? Json() : Json(getNoiseLabel(plan, slice.noise))},
                 {"snr_db", plan.isPaired() ? Json() : Json(plan.options.snrsDb[slice.snr])},
                 {"method", plan.conditions[slice.condition].key},
                 {"score", columns[slice.column].key}};
        row.update(serializeAverage(statistic.score));
        row["gain"] = serializeAverage(statistic.improvement);
        rows.push_back(std::move(row));
    }
    return rows;
}

void printExperimentResults(const ExperimentResults& results, const fs::path& directory, Console& console) {
    const TaskContext taskContext = console.startTask();
    const Summary summary = summarizeExperiment(results, std::nullopt, taskContext);
    const ExperimentTables tables = makeExperimentTables(results, summary, taskContext);
    std::vector<std::string> texts;
    for (const auto* group : {&tables.overview, &tables.systems, &tables.scores}) {
        texts.append_range(*group | std::views::transform(toMarkdown));
    }
    texts.append_range(tables.improvements | std::views::take(1) | std::views::transform(toMarkdown));
    const ExperimentPlan& plan = results.plan;
    console.printResult({{"report", (directory / reportName).string()},
                         {"baseline", plan.conditions[plan.baseline].key},
                         {"summary", serializeExperimentSummary(plan, summary)},
                         {"systems", serializeSystemSummaries(results)}},
                        boost::join(texts, "\n"));
    console.printNote("Wrote " + (directory / reportName).string() +
                      ", with the CSV, Markdown and LaTeX files beside it");
    reportSystemFailures(results, console);
}

ExperimentPlan makePlanAndPrintWarnings(const ExperimentOptions& options, Console& console) {
    ExperimentPlan plan = planExperiment(options, console.startTask());
    for (const std::string& warning : plan.warnings) {
        console.printWarning(warning);
    }
    return plan;
}

void runExperimentCommand(const ExperimentArguments& arguments, Console& console) {
    const ExperimentOptions options = arguments.flags.resolveOptions();
    const std::optional<Shard> shard = parseShardArgument(arguments.shard);
    const ExperimentPlan plan = makePlanAndPrintWarnings(options, console);
    const std::size_t cellCount = listShardCells(plan, shard.value_or(Shard())).size();
    std::size_t finishedCount = 0;
    const auto onCell = [&](const CellIndex& cell, const CellResult& result) {
        const std::string chosenSettings = plan.conditions[cell.condition].formatTunedValues(result.tuned.settings);
        console.printNote(std::to_string(++finishedCount) + '/' + std::to_string(cellCount) + ' ' +
                          plan.formatCellName(cell) + ": SDR " +
                          formatFixed(computeDefinedMean(result.columns.front().values), 2) + " dB" +
                          (chosenSettings.empty() ? "" : " with " + chosenSettings));
    };
    // `options` come from the command line alone, so the user has typed each command.
    const ExperimentResults results = runExperiment(plan,
                                                    {.directory = arguments.output,
                                                     .ifDifferent = arguments.ifDifferent,
                                                     .shard = shard,
                                                     .onCell = onCell,
                                                     .confirmedCommands = listExperimentCommands(options)},
                                                    console.startTask());
    if (shard) {
        console.printResult({{"shard", shard->index}, {"shards", shard->count}, {"cells", cellCount}}, "");
        console.printNote("Shard " + arguments.shard +
                          " is finished. When all shards are finished, --merge writes the tables");
        reportSystemFailures(results, console);
    } else {
        printExperimentResults(results, arguments.output, console);
    }
}

void runMergeCommand(const ExperimentArguments& arguments, Console& console) {
    MergeRequest request{.directory = arguments.output, .ifDifferent = arguments.ifDifferent};
    for (const std::string& directory : arguments.shardDirectories) {
        if (!directory.empty()) {
            request.shardDirectories.emplace_back(directory);
        }
    }
    const ExperimentPlan plan =
        !arguments.flags.hasSpeech()
            ? readPlan(request.shardDirectories.empty() ? request.directory : request.shardDirectories.front())
            : makePlanAndPrintWarnings(arguments.flags.resolveOptions(), console);
    printExperimentResults(mergeExperiment(plan, request, console.startTask()), request.directory, console);
}

void runWriteMixturesCommand(const ExperimentArguments& arguments, Console& console) {
    ExperimentOptions options = arguments.flags.resolveOptions();
    // The directory of a system does not exist before its mixtures do.
    options.systems.clear();
    options.baseline.clear();
    const ExperimentPlan plan = makePlanAndPrintWarnings(options, console);
    const std::size_t fileCount =
        writeTestMixtures(plan, arguments.mixtureDirectory, arguments.ifDifferent, console.startTask());
    console.printResult({{"directory", arguments.mixtureDirectory}, {"mixtures", fileCount}}, "");
    console.printNote("Wrote " + std::to_string(fileCount) + " mixtures to " + arguments.mixtureDirectory +
                      ". Save a system's outputs under the same relative names, and give --system NAME=DIRECTORY");
}

} // namespace

void addExperimentCommand(CLI::App& app, Console& console) {
    CLI::App& command = addCommand(
        app, console,
        {.name = "experiment",
         .summary = "Compare methods and external systems on a corpus, and write tables and a report",
         .examples = {"experiment corpus -o run", "experiment corpus -o run --methods standard,wiener,cre --snr=-5,0,5",
                      "experiment corpus -o run --system 'afftdn=ffmpeg -i {input} -af afftdn {output}'",
                      "experiment --clean clean --noisy noisy -o run --system mine=enhanced",
                      "experiment speech --noise f16.wav babble.wav -o run",
                      "experiment TIMIT --noise-folder NOISEX-92 --preset paper -o run",
                      "experiment corpus -o run --shard 3/8", "experiment -o run --merge"}});
    const auto arguments = std::make_shared<ExperimentArguments>();
    command.add_option("-o,--output", arguments->output, "The output directory. An interrupted run in it is resumed")
        ->type_name("DIR");
    addForceFlag(command, arguments->ifDifferent);
    CLI::Option* shard =
        command.add_option("--shard", arguments->shard, "Compute only shard I of N, counting from 1")->type_name("I/N");
    CLI::Option* mergeOption =
        command
            .add_option("--merge", arguments->shardDirectories,
                        "Write the tables from finished shards: those in the output directory and in each DIR")
            ->expected(0, CLI::detail::expected_max_vector_size)
            ->excludes(shard)
            ->type_name("[DIR...]");
    command
        .add_option("--write-mixtures", arguments->mixtureDirectory,
                    "Only write the test mixtures, under the names that a directory system must use")
        ->excludes(shard)
        ->excludes(mergeOption)
        ->type_name("DIR");

    const std::size_t previousOptionCount = command.get_options().size();
    arguments->flags.addTo(command);
    const std::vector<CLI::Option*> protocolOptions(std::from_range,
                                                    command.get_options() | std::views::drop(previousOptionCount));
    command.callback([arguments, mergeOption, protocolOptions, &console] {
        // A merge without a corpus reads its options from experiment.json, and would ignore `protocolOptions`.
        if (!arguments->flags.hasSpeech() &&
            (mergeOption->empty() || !std::ranges::all_of(protocolOptions, &CLI::Option::empty))) {
            throw CLI::RequiredError("corpus (or --clean and --noisy)");
        }
        if (!arguments->mixtureDirectory.empty()) {
            runWriteMixturesCommand(*arguments, console);
        } else if (arguments->output.empty()) {
            throw CLI::RequiredError("--output");
        } else {
            (mergeOption->empty() ? runExperimentCommand : runMergeCommand)(*arguments, console);
        }
    });
}

} // namespace sunder::cli
