#pragma once

#include "app/cli/console.h"
#include "app/cli/stem_flags.h"

// Runs the separation of `separate` and `denoise`, and prints the results.
namespace sunder::cli {

/// Called once, after the options are validated, because it may adapt a model.
using SeparatorFactory = std::function<Separator()>;

/// Writes the stems to the directory `flags.output`, or one stem to standard output if that is "-".
void runSeparation(const StemFlags& flags, const SeparatorFactory& makeSeparator, Console& console);

/// Writes the stems of the only input to `paths`, in `flags.stems.format`.
void separateToFiles(const StemFlags& flags, const StemPaths& paths, const SeparatorFactory& makeSeparator,
                     Console& console);

} // namespace sunder::cli
