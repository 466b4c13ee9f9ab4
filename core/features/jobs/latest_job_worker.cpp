#include "core/features/jobs/latest_job_worker.h"

#include "core/base/error.h"

#include <chrono>
#include <exception>
#include <utility>

namespace sunder {
namespace {

constexpr std::chrono::seconds workerIdleTimeout{1};

/// `exception` must hold a std::exception.
std::string formatJobFailure(const std::exception_ptr& exception) {
    try {
        std::rethrow_exception(exception);
    } catch (const std::bad_alloc&) {
        return "There is not enough memory for this job.";
    } catch (const std::exception& error) {
        return error.what();
    }
}

} // namespace

LatestJobWorker::LatestJobWorker(SupersedePolicy policy, Handlers handlers)
    : policy_(policy), handlers_(std::move(handlers)) {}

LatestJobWorker::~LatestJobWorker() {
    stopSource_.request_stop();
    thread_ = {};
}

void LatestJobWorker::start(JobFunction function) {
    if (policy_ == SupersedePolicy::CancelRunning) {
        stopSource_.request_stop();
    }
    if (stopSource_.stop_requested()) {
        stopSource_ = {};
    }
    std::unique_lock lock(mutex_);
    pendingJob_ =
        PendingJob{.function = std::move(function), .stopToken = stopSource_.get_token(), .id = ++latestJobId_};
    const bool needsThread = !std::exchange(isThreadRunning_, true);
    lock.unlock();
    if (needsThread) {
        startThread();
    }
    jobAvailable_.notify_one();
    isBusy_ = true;
    reportBusyChange();
}

void LatestJobWorker::cancel() {
    stopSource_.request_stop();
    isBusy_ = false;
    reportBusyChange();
}

void LatestJobWorker::cancelAndWait() {
    cancel();
    thread_ = {};
}

void LatestJobWorker::dispatchCallbacks() {
    std::unique_lock lock(mutex_);
    const std::vector<QueuedCallback> callbacks = std::exchange(callbackQueue_, {});
    const bool hasThreadExited = !isThreadRunning_;
    lock.unlock();
    if (hasThreadExited) {
        thread_ = {}; // joining releases the stack
    }
    // A callback may destroy this worker. The destructor requests a stop, so the remaining callbacks are skipped.
    for (const QueuedCallback& queued : callbacks) {
        if (!queued.stopToken.stop_requested()) {
            queued.callback();
        }
    }
}

void LatestJobWorker::startThread() {
    try {
        thread_ = std::jthread([this](const std::stop_token& shutdownToken) { runWorkerLoop(shutdownToken); });
    } catch (const std::exception&) {
        // The usual cause is that the thread's stack exceeds the memory limit.
        {
            const std::scoped_lock lock(mutex_);
            isThreadRunning_ = false;
            pendingJob_.reset();
        }
        runJob({.function = [](const TaskContext&, const PostFunction&) -> Callback { throw std::bad_alloc(); },
                .stopToken = stopSource_.get_token(),
                .id = latestJobId_});
    }
}

void LatestJobWorker::runWorkerLoop(const std::stop_token& shutdownToken) {
    std::unique_lock lock(mutex_);
    while (jobAvailable_.wait_for(lock, shutdownToken, workerIdleTimeout, [this] { return pendingJob_.has_value(); })) {
        std::optional<PendingJob> job = std::exchange(pendingJob_, std::nullopt);
        lock.unlock();
        runJob(*job);
        job.reset(); // its captures may be large, so free them with the mutex unlocked
        lock.lock();
    }
    isThreadRunning_ = false;
    if (!shutdownToken.stop_requested()) {
        handlers_.requestDispatch(); // dispatchCallbacks() joins this thread
    }
}

void LatestJobWorker::runJob(const PendingJob& job) {
    const PostFunction post = [this, stopToken = job.stopToken](Callback callback) {
        const std::scoped_lock lock(mutex_);
        callbackQueue_.push_back({.stopToken = stopToken, .callback = std::move(callback)});
        if (callbackQueue_.size() == 1) {
            handlers_.requestDispatch();
        }
    };
    Callback completion;
    try {
        const TaskContext context{.stopToken = job.stopToken};
        context.throwIfCancelled();
        completion = job.function(context, post);
    } catch (const Cancelled&) {
        completion = [] {};
    } catch (const std::exception&) {
        // The message is formatted on delivery: after std::bad_alloc, allocating it here could fail again.
        completion = [this, exception = std::current_exception()] { handlers_.onFailure(formatJobFailure(exception)); };
    }
    post([this, jobId = job.id, completion = std::move(completion)] { completeJob(jobId, completion); });
}

void LatestJobWorker::completeJob(std::uint64_t jobId, const Callback& completion) {
    const std::weak_ptr<void> lifetime = lifetimeToken_;
    if (jobId == latestJobId_) {
        isBusy_ = false;
    }
    completion();
    if (!lifetime.expired()) {
        reportBusyChange();
    }
}

void LatestJobWorker::reportBusyChange() {
    if (std::exchange(reportedBusy_, isBusy_) != isBusy_ && handlers_.onBusyChanged) {
        handlers_.onBusyChanged(isBusy_);
    }
}

} // namespace sunder
