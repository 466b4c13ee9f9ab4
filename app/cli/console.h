#pragma once

#include "app/cli/progress_bar.h"
#include "core/base/task_context.h"

#include <nlohmann/json_fwd.hpp>

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

namespace sunder::cli {

enum ExitStatus { Success = 0, Failure = 1, UsageError = 2 };

/// Writes a command's results to standard output, and its messages and progress to standard error. Thread-safe.
/// A command throws Error for bad input (exit status 1) and CLI::ValidationError for a usage error (2).
class Console {
public:
    explicit Console(std::stop_token stop) : stop_(std::move(stop)) {}

    /// Returns a context that Ctrl-C or SIGTERM cancels. On a terminal, its progress is drawn as a bar with the
    /// remaining time. Each call restarts the bar.
    [[nodiscard]] TaskContext startTask();

    /// Prints `json` under --json, and otherwise `text`, which may have several lines or none.
    void printResult(const nlohmann::ordered_json& json, std::string_view text);

    /// Prints one line, unless --quiet is set.
    void printNote(std::string_view message);

    /// Prints one line, even with --quiet. An empty `message` is ignored.
    void printWarning(std::string_view message);

    /// Prints an error and sets the exit status to 1. The command may continue.
    void reportError(std::string_view message);

    [[nodiscard]] ExitStatus exitStatus() const { return failed_ ? Failure : Success; }

    // Set by the flags that addCommand (flags.h) adds to every command.
    bool json = false;
    bool quiet = false;

private:
    void printMessage(std::string_view prefix, std::string_view message);

    std::stop_token stop_;
    ProgressBar bar_;
    std::mutex mutex_;
    std::atomic<bool> failed_ = false;
};

} // namespace sunder::cli
