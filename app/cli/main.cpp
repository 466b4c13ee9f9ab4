#include "app/cli/commands.h"
#include "app/cli/flags.h"
#include "app/cli/interrupt_handler.h"
#include "core/base/error.h"
#include "core/base/version.h"

#include <iostream>

namespace sunder::cli {
namespace {

void configureApp(CLI::App& app, Console& console) {
    app.set_version_flag("--version", "sunder-cli " + std::string(getVersion()));
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(30);
    addCommonFlags(app, console);
    addDenoiseCommand(app, console);
    addInfoCommand(app, console);
    addTrainCommand(app, console);
    addPretrainCommand(app, console);
    addSeparateCommand(app, console);
    addMixCommand(app, console);
    addScoreCommand(app, console);
    addExperimentCommand(app, console);
    addListeningCommand(app, console);
    addVoicesCommand(app, console);
    app.footer("Examples:\n"
               "  sunder-cli denoise memo.m4a -o clean.m4a\n"
               "  sunder-cli train --speech speech/ --noise fan.wav -o fan.npz\n"
               "  sunder-cli separate fan.npz interview.m4a -o stems/\n\n"
               "Each subcommand has its own --help. The exit status is 0 for success, 1 for bad input or a\n"
               "failed item, and 2 for wrong usage.");
}

std::string formatHelpCommand(const CLI::App& app) {
    const auto subcommands = app.get_subcommands();
    return app.get_name() + " " + (subcommands.empty() ? "--help" : formatHelpCommand(*subcommands.front()));
}

int runCommandLine(int argc, char** argv, const std::stop_token& stop) {
    Console console(stop);
    CLI::App app("Sunder separates speech from noise with discriminative NMF.", "sunder-cli");
    try {
        configureApp(app, console);
        app.parse(argc, argv);
        if (app.get_subcommands().empty()) {
            std::cerr << app.help();
            return UsageError;
        }
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        console.reportError(std::string(error.what()) + "\nSee " + formatHelpCommand(app) + ".");
        return UsageError;
    } catch (const Cancelled&) {
        console.reportError("stopped; finished files are kept, and no partial file remains");
    } catch (const std::bad_alloc&) {
        console.reportError("there is not enough memory for this job; use less audio, a lower rank or fewer threads");
    } catch (const std::exception& error) {
        console.reportError(error.what());
    }
    return console.exitStatus();
}

} // namespace
} // namespace sunder::cli

int main(int argc, char** argv) {
    const sunder::cli::InterruptHandler interrupts;
    const int status = sunder::cli::runCommandLine(argc, argv, interrupts.getStopToken());
    sunder::cli::InterruptHandler::reraiseSignal();
    return status;
}
