#pragma once

#include <functional>
#include <stop_token>
#include <string_view>
#include <vector>

namespace sunder {

/// The stop token and progress callback of a long-running task. A default TaskContext is never cancelled and discards
/// progress.
struct TaskContext {
    std::stop_token stopToken;

    /// Receives the name of the current activity and the completed fraction of the whole task, from 0 to 1. It is
    /// called frequently, on any thread, but never concurrently. A callback that repaints should throttle itself.
    std::function<void(std::string_view activity, double fraction)> onProgress;

    /// Throws Cancelled after a stop request. A task calls this at least every few milliseconds.
    void throwIfCancelled() const;

    /// Calls throwIfCancelled(), then onProgress.
    void reportProgress(std::string_view activity, double fraction) const;

    /// A context that maps its progress range of 0 to 1 onto this context's range `from` to `to`.
    [[nodiscard]] TaskContext makeSubrange(double from, double to) const;

    /// Contexts for `count` subtasks that may run concurrently. This context's progress is the mean of theirs.
    [[nodiscard]] std::vector<TaskContext> makeSubtasks(std::size_t count) const;

    /// A context with the same stop token and no progress callback.
    [[nodiscard]] TaskContext withoutProgress() const { return {.stopToken = stopToken}; }
};

} // namespace sunder
