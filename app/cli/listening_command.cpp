#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/listening_build_command.h"
#include "core/features/listening/report.h"
#include "core/features/listening/web_mushra.h"

#include <nlohmann/json.hpp>

#include <format>

namespace sunder::cli {
namespace fs = std::filesystem;
namespace {

void addListeningAnalyzeCommand(CLI::App& parent, Console& console) {
    struct Arguments {
        std::vector<std::string> paths;
        fs::path report;
    };
    CLI::App& command = addCommand(parent, console,
                                   {.name = "analyse",
                                    .summary = "Merge, screen and analyse listeners' answers",
                                    .examples = {"listening analyse mushra.csv --json",
                                                 "listening analyse fan-test remote/mushra.csv -o fan-report"}});
    command.alias("analyze");
    const auto arguments = std::make_shared<Arguments>();
    command
        .add_option("ratings", arguments->paths,
                    "CSV files in webMUSHRA's layouts, directories of them, or a test's directory")
        ->type_name("PATH")
        ->required();
    addPathOption(command, "-o,--output", arguments->report,
                  "A new directory for the HTML report, the figures and CSV files")
        ->type_name("DIR");
    command.callback([arguments, &console] {
        const std::vector<fs::path> paths(std::from_range, arguments->paths);
        const ListeningAnalysis analysis = analyzeListeningFiles(paths, console.startTask());
        for (const std::string& warning : analysis.responses.warnings) {
            console.printWarning(warning);
        }
        if (!arguments->report.empty()) {
            exportListeningReport(analysis, arguments->report, console.startTask());
            console.printNote("Wrote " + (arguments->report / "report.html").string());
        }
        console.printResult(serializeAnalysis(analysis), formatAnalysisText(analysis));
    });
}

void addListeningExportCommand(CLI::App& parent, Console& console) {
    CLI::App& command = addCommand(parent, console,
                                   {.name = "export",
                                    .summary = "Write a test's configuration and audio for webMUSHRA",
                                    .examples = {"listening export fan-test -o fan-web"}});
    const auto paths = std::make_shared<std::pair<fs::path, fs::path>>();
    addPathOption(command, "test", paths->first, "The test's directory")->type_name("DIR")->required();
    addPathOption(command, "-o,--output", paths->second, "A new directory")->type_name("DIR")->required();
    command.callback([paths, &console] {
        const TestPlan plan = readTestPlan(paths->first);
        exportForWebMushra(plan, paths->second, console.startTask());
        console.printResult({{"folder", paths->second.string()}, {"config", plan.id + ".yaml"}},
                            std::format("Copy {} into webMUSHRA's directory, and open its address with ?config={}.yaml",
                                        (paths->second / "configs").string(), plan.id));
    });
}

} // namespace

void addListeningCommand(CLI::App& app, Console& console) {
    CLI::App& listening = *app.add_subcommand("listening", "Build, export and analyse blind listening tests");
    listening.require_subcommand(1);
    addListeningBuildCommand(listening, console);
    addListeningExportCommand(listening, console);
    addListeningAnalyzeCommand(listening, console);
}

} // namespace sunder::cli
