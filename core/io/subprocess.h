#pragma once

#include "core/base/task_context.h"

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

struct CommandResult {
    int exitStatus = 0;         ///< the shell's convention: 128 + n after signal n
    std::string standardOutput; ///< the last 64 kB of standard output
    std::string standardError;  ///< the last 64 kB of standard error
    bool hasTimedOut = false;   ///< the program was killed at its timeout
};

/// Runs the program `words[0]`, found through PATH, with the other words as its arguments and /dev/null as standard
/// input. No shell is involved. The program's process group is killed when the program exits, at `timeout` and on
/// cancellation. Throws Error if it cannot be started.
CommandResult runProgram(std::vector<std::string> words, std::chrono::seconds timeout, const TaskContext& taskContext);

/// As runProgram(), for the user's shell `command` with `arguments` quoted and appended. A timeout throws Error too.
CommandResult runCommand(const std::string& command, std::span<const std::string> arguments,
                         std::chrono::seconds timeout, const TaskContext& taskContext);

/// The last non-blank line of a program's output, as at most 200 bytes of valid UTF-8.
std::string extractLastLine(std::string_view output);

} // namespace sunder
