#include "core/base/task_context.h"

#include "core/base/error.h"

#include <memory>
#include <mutex>
#include <utility>

namespace sunder {

void TaskContext::throwIfCancelled() const {
    if (stopToken.stop_requested()) {
        throw Cancelled();
    }
}

void TaskContext::reportProgress(std::string_view activity, double fraction) const {
    throwIfCancelled();
    if (onProgress) {
        onProgress(activity, fraction);
    }
}

TaskContext TaskContext::makeSubrange(double from, double to) const {
    if (!onProgress) {
        return *this;
    }
    return {.stopToken = stopToken,
            .onProgress = [parentCallback = onProgress, from, to](std::string_view activity, double fraction) {
                parentCallback(activity, from + (to - from) * fraction);
            }};
}

std::vector<TaskContext> TaskContext::makeSubtasks(std::size_t count) const {
    std::vector<TaskContext> taskContexts(count, withoutProgress());
    if (!onProgress) {
        return taskContexts;
    }
    struct ProgressAggregate {
        decltype(TaskContext::onProgress) parentCallback;
        std::vector<double> fractions;
        double sum = 0;
        std::mutex mutex;
    };
    const auto aggregate = std::make_shared<ProgressAggregate>(onProgress, std::vector<double>(count));
    for (std::size_t i = 0; i < count; ++i) {
        taskContexts[i].onProgress = [aggregate, i](std::string_view activity, double fraction) {
            const std::scoped_lock lock(aggregate->mutex);
            aggregate->sum += fraction - std::exchange(aggregate->fractions[i], fraction);
            aggregate->parentCallback(activity, aggregate->sum / static_cast<double>(aggregate->fractions.size()));
        };
    }
    return taskContexts;
}

} // namespace sunder
