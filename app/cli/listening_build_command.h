#pragma once

#include "app/cli/flags.h"

namespace sunder::cli {

/// Adds `build` to the `listening` command `parent`.
void addListeningBuildCommand(CLI::App& parent, Console& console);

} // namespace sunder::cli
