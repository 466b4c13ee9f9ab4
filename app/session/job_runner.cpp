#include "app/session/job_runner.h"

#include "app/session/throttle.h"

#include <QCoreApplication>

#include <utility>

namespace sunder {

JobRunner::JobRunner()
    : worker_(LatestJobWorker::SupersedePolicy::CancelRunning,
              {.requestDispatch = [this] { QCoreApplication::postEvent(this, new QEvent(QEvent::User)); },
               .onFailure = [this](const std::string& message) { Q_EMIT failed(QString::fromStdString(message)); },
               .onBusyChanged = [this](bool busy) { Q_EMIT busyChanged(busy); }}) {}

void JobRunner::enqueue(LatestJobWorker::JobFunction function) {
    worker_.start([this, function = std::move(function)](const TaskContext& context, const Post& post) {
        Throttle throttle(std::chrono::milliseconds(33));
        const auto reportProgress = [&](std::string_view activity, double fraction) {
            if (throttle.isDue()) {
                post([this, text = std::string(activity), fraction] {
                    Q_EMIT progressed(QString::fromStdString(text), fraction);
                });
            }
        };
        return function({.stopToken = context.stopToken, .onProgress = reportProgress}, post);
    });
}

void JobRunner::customEvent(QEvent* /*event*/) {
    worker_.dispatchCallbacks();
}

} // namespace sunder
