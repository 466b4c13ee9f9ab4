#pragma once

#include "core/base/task_context.h"

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace sunder {

/// Runs one job at a time on a worker thread and delivers its callbacks on the owner's thread. At most one job is
/// pending: start() replaces a job that has not begun. Call every member function on the owner's thread.
///
/// The worker thread starts on demand and exits after a second without work, because each thread's stack counts
/// against the memory limit. All data cross threads under a std::mutex, so ThreadSanitizer sees the synchronization
/// even if the owner's event loop is not instrumented.
class LatestJobWorker {
public:
    /// A function to call on the owner's thread. It may start a job, cancel one, or destroy the worker.
    using Callback = std::function<void()>;

    /// Queues a callback from any thread. The callback is discarded if its job is canceled before delivery.
    using PostFunction = std::function<void(Callback)>;

    /// Runs on the worker thread and returns the job's completion callback.
    using JobFunction = std::function<Callback(const TaskContext&, const PostFunction&)>;

    /// What start() does with a job that is already running.
    enum class SupersedePolicy {
        CancelRunning, ///< requests a stop and discards the job's callbacks
        FinishRunning  ///< lets the job finish and delivers its callbacks
    };

    struct Handlers {
        /// Must schedule a call of dispatchCallbacks() on the owner's thread. Called on any thread with the worker's
        /// mutex locked, so it must not call the worker itself.
        std::function<void()> requestDispatch;

        /// Called instead of the completion callback if a job throws a std::exception other than Cancelled.
        std::function<void(const std::string& message)> onFailure;

        /// Optional. Reports idle after the completion callback or onFailure, unless that call starts another job.
        std::function<void(bool isBusy)> onBusyChanged;
    };

    LatestJobWorker(SupersedePolicy policy, Handlers handlers);

    /// Cancels the running job and waits until it has unwound. Calls no handler on the owner's thread.
    ~LatestJobWorker();

    LatestJobWorker(const LatestJobWorker&) = delete;
    LatestJobWorker& operator=(const LatestJobWorker&) = delete;

    /// If the worker thread cannot be created, the job fails as if it had thrown std::bad_alloc.
    void start(JobFunction function);

    /// Cancels the running and the pending job without waiting. isBusy() is false from this call on.
    void cancel();

    /// Like cancel(), but returns only when the running job has unwound.
    void cancelAndWait();

    /// Calls the queued callbacks in the order in which they were posted.
    void dispatchCallbacks();

    /// True from start() until just before the latest job's completion callback or onFailure is called.
    [[nodiscard]] bool isBusy() const { return isBusy_; }

private:
    struct PendingJob {
        JobFunction function;
        std::stop_token stopToken;
        std::uint64_t id = 0;
    };

    struct QueuedCallback {
        std::stop_token stopToken;
        Callback callback;
    };

    void startThread();
    void runWorkerLoop(const std::stop_token& shutdownToken);
    void runJob(const PendingJob& job);
    void completeJob(std::uint64_t jobId, const Callback& completion);
    void reportBusyChange();

    const SupersedePolicy policy_;
    const Handlers handlers_;

    // Used only on the owner's thread.
    std::stop_source stopSource_;
    std::uint64_t latestJobId_ = 0;
    bool isBusy_ = false;
    bool reportedBusy_ = false;
    std::shared_ptr<void> lifetimeToken_ = std::make_shared<char>(); ///< detects destruction by a callback

    // Guarded by mutex_.
    std::optional<PendingJob> pendingJob_;
    std::vector<QueuedCallback> callbackQueue_;
    bool isThreadRunning_ = false;

    std::mutex mutex_;
    std::condition_variable_any jobAvailable_;
    std::jthread thread_;
};

} // namespace sunder
