#include "app/cli/console.h"

#include "app/cli/terminal.h"
#include "core/base/error.h"

#include <nlohmann/json.hpp>

#include <cstdio>
#include <unistd.h>

namespace sunder::cli {

TaskContext Console::startTask() {
    if (quiet || isatty(STDERR_FILENO) == 0) {
        return {.stopToken = stop_};
    }
    const std::scoped_lock restartLock(mutex_);
    bar_.restart();
    return {.stopToken = stop_, .onProgress = [this](std::string_view activity, double fraction) {
                const std::scoped_lock lock(mutex_);
                bar_.show(activity, fraction);
            }};
}

void Console::printResult(const nlohmann::ordered_json& json, std::string_view text) {
    // File names need not be UTF-8.
    std::string output = this->json ? json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)
                                    : replaceControlCharacters(text);
    if (!output.empty() && !output.ends_with('\n')) {
        output += '\n';
    }
    const std::scoped_lock lock(mutex_);
    bar_.erase();
    if (std::fputs(output.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
        throw Error("standard output", "cannot be written (" + std::generic_category().message(errno) + ")");
    }
}

void Console::printNote(std::string_view message) {
    if (!quiet) {
        printMessage("", message);
    }
}

void Console::printWarning(std::string_view message) {
    if (!message.empty()) {
        printMessage("warning: ", message);
    }
}

void Console::reportError(std::string_view message) {
    failed_ = true;
    printMessage("error: ", message);
}

void Console::printMessage(std::string_view prefix, std::string_view message) {
    const std::scoped_lock lock(mutex_);
    bar_.erase();
    std::fputs((std::string(prefix) + replaceControlCharacters(message) + '\n').c_str(), stderr);
}

} // namespace sunder::cli
