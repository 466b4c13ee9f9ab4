#include "core/io/subprocess.h"

#include "core/base/error.h"
#include "core/io/escaping.h"

#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace sunder {
namespace {

/// Captures a child's output in a memory file, which cannot fill up and deadlock as a pipe can.
class OutputCapture {
public:
    OutputCapture() = default;
    ~OutputCapture() { close(descriptor_); }
    OutputCapture(const OutputCapture&) = delete;
    OutputCapture& operator=(const OutputCapture&) = delete;

    [[nodiscard]] int descriptor() const { return descriptor_; }

    [[nodiscard]] std::string readTail() const {
        std::string text(tailBytes, '\0');
        text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), findTailOffset()), 0));
        return text;
    }

    /// Frees the pages before the tail, so that a program that prints without end cannot exhaust the memory.
    void discardHead() const {
        if (const off_t offset = findTailOffset(); offset > 0) {
            fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, offset);
        }
    }

private:
    static constexpr off_t tailBytes = 1 << 16;

    [[nodiscard]] off_t findTailOffset() const {
        struct stat status{};
        fstat(descriptor_, &status);
        return std::max<off_t>(status.st_size - tailBytes, 0);
    }

    int descriptor_ = memfd_create("output", MFD_CLOEXEC);
};

/// The program runs in its own process group. Thus Ctrl+C does not reach it, which would be misreported as a failure of
/// the command, and it can be killed together with its children.
pid_t spawnProgram(std::vector<std::string>& words, const OutputCapture& output, const OutputCapture& errors) {
    posix_spawn_file_actions_t fileActions;
    posix_spawn_file_actions_init(&fileActions);
    posix_spawn_file_actions_addopen(&fileActions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&fileActions, output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&fileActions, errors.descriptor(), STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t emptySignalSet;
    sigemptyset(&emptySignalSet);
    posix_spawnattr_setsigmask(&attributes, &emptySignalSet);
    sigset_t fullSignalSet;
    sigfillset(&fullSignalSet);
    posix_spawnattr_setsigdefault(&attributes, &fullSignalSet);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> argumentVector(words.size() + 1);
    std::ranges::transform(words, argumentVector.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int errorCode =
        posix_spawnp(&child, words.at(0).c_str(), &fileActions, &attributes, argumentVector.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&fileActions);
    if (errorCode != 0) {
        throw Error(words.front(), "cannot be started (" + std::generic_category().message(errorCode) + ")" +
                                       (errorCode == ENOEXEC ? "; a script needs a first line such as #!/bin/sh" : ""));
    }
    return child;
}

/// Does not reap `child`, so that the id of its process group cannot be reused before the group is killed.
bool isChildRunning(pid_t child) {
    siginfo_t information{};
    return waitid(P_PID, child, &information, WEXITED | WNOHANG | WNOWAIT) == 0 && information.si_pid == 0;
}

} // namespace

CommandResult runProgram(std::vector<std::string> words, std::chrono::seconds timeout, const TaskContext& taskContext) {
    taskContext.throwIfCancelled();
    const OutputCapture output;
    const OutputCapture errors;
    const pid_t child = spawnProgram(words, output, errors);
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    bool hasTimedOut = false;
    while (!hasTimedOut && !taskContext.stopToken.stop_requested() && isChildRunning(child)) {
        hasTimedOut = std::chrono::steady_clock::now() > deadline;
        output.discardHead();
        errors.discardHead();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    kill(-child, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    taskContext.throwIfCancelled();
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output.readTail(), errors.readTail(),
            hasTimedOut};
}

CommandResult runCommand(const std::string& command, std::span<const std::string> arguments,
                         std::chrono::seconds timeout, const TaskContext& taskContext) {
    std::string commandLine = command;
    for (const std::string& argument : arguments) {
        commandLine += ' ' + quoteShellArgument(argument);
    }
    CommandResult result = runProgram({"/bin/sh", "-c", commandLine}, timeout, taskContext);
    if (result.hasTimedOut) {
        throw Error("'" + command + "' did not finish within " + std::to_string(timeout.count()) + " s");
    }
    return result;
}

std::string extractLastLine(std::string_view output) {
    constexpr std::size_t maxLineBytes = 200;
    const std::string trimmed = boost::trim_copy(std::string(output), std::locale::classic());
    // The conversion drops invalid sequences, such as a character that the length limit has split.
    return boost::locale::conv::utf_to_utf<char>(trimmed.substr(trimmed.find_last_of("\r\n") + 1, maxLineBytes));
}

} // namespace sunder
