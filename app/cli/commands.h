#pragma once

namespace CLI {
class App;
}

namespace sunder::cli {

class Console;

// Each function adds its subcommand to `app`, with a callback that runs the command.
void addDenoiseCommand(CLI::App& app, Console& console);
void addInfoCommand(CLI::App& app, Console& console);
void addTrainCommand(CLI::App& app, Console& console);
void addPretrainCommand(CLI::App& app, Console& console);
void addSeparateCommand(CLI::App& app, Console& console);
void addMixCommand(CLI::App& app, Console& console);
void addScoreCommand(CLI::App& app, Console& console);
void addExperimentCommand(CLI::App& app, Console& console);
void addListeningCommand(CLI::App& app, Console& console);
void addVoicesCommand(CLI::App& app, Console& console);

} // namespace sunder::cli
