#pragma once

#include <CLI/CLI.hpp>

namespace sunder::cli {

/// Adds --track N. Without the flag, `trackNumber` stays 0, which selects the default track.
inline void addTrackOption(CLI::App& command, int& trackNumber) {
    command.add_option("--track", trackNumber, "The audio track, from 1 (default: the file's default track)")
        ->check(CLI::Range(1, 9999).description(""))
        ->type_name("N");
}

} // namespace sunder::cli
