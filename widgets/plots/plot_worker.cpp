#include "widgets/plots/plot_worker.h"

#include <QCoreApplication>

#include <utility>

namespace sunder {

PlotWorker::PlotWorker(FailureHandler onFailure, QObject* parent)
    : QObject(parent),
      worker_(LatestJobWorker::SupersedePolicy::FinishRunning,
              {.requestDispatch = [this] { QCoreApplication::postEvent(this, new QEvent(QEvent::User)); },
               .onFailure = [handler = std::move(onFailure)](
                                const std::string& message) { handler(QString::fromStdString(message)); }}) {}

void PlotWorker::start(Work work) {
    worker_.start([work = std::move(work)](const TaskContext& context, const LatestJobWorker::PostFunction& /*post*/) {
        return work(context);
    });
}

void PlotWorker::customEvent(QEvent* /*event*/) {
    worker_.dispatchCallbacks();
}

} // namespace sunder
