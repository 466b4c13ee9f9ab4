#pragma once

#include "core/features/jobs/latest_job_worker.h"

#include <QObject>

#include <concepts>
#include <memory>

namespace sunder {

/// Qt interface of a LatestJobWorker. Starting a job cancels the previous one and discards its signals and callbacks.
/// Use it on the GUI thread, where signals and callbacks are also delivered.
///
/// The destructor cancels the job and waits for it, so declare a runner after every member that its jobs access.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// Queues a callback for the GUI thread, from any thread. It is discarded if the job is canceled before delivery.
    using Post = LatestJobWorker::PostFunction;

    JobRunner();

    /// Calls `work(context)` or `work(context, post)` on the worker thread, then `done` on the GUI thread with the
    /// result, if there is one. Both must be copyable. An exception other than Cancelled emits failed() instead.
    template <class Work, class Done>
    void start(Work work, Done done) {
        enqueue([work = std::move(work), done = std::move(done)](const TaskContext& context, const Post& post) mutable {
            const auto runWork = [&] {
                if constexpr (std::invocable<Work&, const TaskContext&, const Post&>) {
                    return work(context, post);
                } else {
                    return work(context);
                }
            };
            if constexpr (std::is_void_v<decltype(runWork())>) {
                runWork();
                return std::function<void()>(std::move(done));
            } else {
                auto result = std::make_shared<decltype(runWork())>(runWork());
                return std::function<void()>([result, done = std::move(done)] mutable { done(std::move(*result)); });
            }
        });
    }

    /// Does not wait. isBusy() is false from this call on, although the job may take some milliseconds to unwind.
    void cancel() { worker_.cancel(); }

    /// Returns when the job has unwound.
    void cancelAndWait() { worker_.cancelAndWait(); }

    /// Already false when `done` is called or failed() is emitted.
    [[nodiscard]] bool isBusy() const { return worker_.isBusy(); }

Q_SIGNALS:
    /// Emitted at most about 30 times per second.
    void progressed(const QString& activity, double fraction);
    void failed(const QString& message);
    /// Reports idle after `done` or failed(). Not emitted between a job and another that its `done` starts.
    void busyChanged(bool busy);

protected:
    void customEvent(QEvent* event) override;

private:
    /// Starts `function` with a context whose progress reports emit progressed().
    void enqueue(LatestJobWorker::JobFunction function);

    LatestJobWorker worker_;
};

} // namespace sunder
