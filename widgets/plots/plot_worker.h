#pragma once

#include "core/features/jobs/latest_job_worker.h"

#include <QObject>

namespace sunder {

/// Qt interface of a LatestJobWorker for plots. A running job finishes even if a newer one is started, so images keep
/// arriving during a drag. The destructor cancels the running job and waits until it has unwound.
class PlotWorker : public QObject {
public:
    /// Runs on the worker thread and returns a callback for the GUI thread.
    using Work = std::function<std::function<void()>(const TaskContext&)>;

    /// Called on the GUI thread if the work throws an exception other than Cancelled.
    using FailureHandler = std::function<void(const QString& message)>;

    explicit PlotWorker(FailureHandler onFailure, QObject* parent = nullptr);

    void start(Work work);
    [[nodiscard]] bool isIdle() const { return !worker_.isBusy(); }

protected:
    void customEvent(QEvent* event) override;

private:
    LatestJobWorker worker_;
};

} // namespace sunder
