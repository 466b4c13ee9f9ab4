#pragma once

#include "core/metrics/pesq.h"

#include <CLI/CLI.hpp>

namespace sunder::cli {

/// Adds --pesq and --pesq-variants, which require each other. `program` must outlive parsing.
inline void addPesqFlags(CLI::App& command, PesqProgram& program) {
    CLI::Option* commandOption =
        command
            .add_option("--pesq", program.command,
                        "Your PESQ program, as a shell command. The reference's and the estimate's WAV "
                        "files are appended")
            ->type_name("COMMAND");
    CLI::Option* variantsOption =
        command
            .add_option("--pesq-variants", program.variants,
                        "The scores on the last line that it prints: p862 (raw), p862.1, p862.2")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->type_name("A,B");
    commandOption->needs(variantsOption);
    variantsOption->needs(commandOption);
}

} // namespace sunder::cli
