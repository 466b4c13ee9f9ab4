#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <xmmintrin.h>

#ifdef SUNDER_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace sunder {
namespace {

/// Declares to ThreadSanitizer a happens-before relation that TBB guarantees inside its uninstrumented library.
struct HappensBeforeAnnotation {
#ifdef SUNDER_THREAD_SANITIZER
    void release() { __tsan_release(this); }
    void acquire() { __tsan_acquire(this); }
    char address = 0;
#else
    void release() {}
    void acquire() {}
#endif
};

/// The MXCSR register is per thread and TBB does not propagate it, so each task sets the flags itself.
class ScopedDenormalFlush {
public:
    ScopedDenormalFlush() { _mm_setcsr(savedCsr_ | flushToZero | denormalsAreZero); }
    ~ScopedDenormalFlush() { _mm_setcsr(savedCsr_); }
    ScopedDenormalFlush(const ScopedDenormalFlush&) = delete;
    ScopedDenormalFlush& operator=(const ScopedDenormalFlush&) = delete;

private:
    static constexpr unsigned flushToZero = 0x8000;
    static constexpr unsigned denormalsAreZero = 0x40;
    unsigned savedCsr_ = _mm_getcsr();
};

/// The count of multi-iteration parallelFor calls that enclose this thread's current task.
thread_local int nestingDepth = 0;

/// Catches the exceptions of the loop body. Otherwise TBB would cancel nested loops, which then return as if they had
/// completed.
class LoopRunner {
public:
    LoopRunner(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body)
        : body_(body), firstFailedIndex_(count) {}

    void runIteration(std::ptrdiff_t index) {
        if (index > firstFailedIndex_) {
            return;
        }
        try {
            const ScopedDenormalFlush denormalFlush;
            body_(index);
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (index < firstFailedIndex_) {
                firstFailedIndex_ = index;
                exception_ = std::current_exception();
            }
        }
    }

    void rethrowFirstException() const {
        if (exception_) {
            std::rethrow_exception(exception_);
        }
    }

private:
    const std::function<void(std::ptrdiff_t)>& body_;
    std::atomic<std::ptrdiff_t> firstFailedIndex_;
    std::exception_ptr exception_;
    std::mutex mutex_;
};

} // namespace

void parallelFor(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body) {
    LoopRunner loop(count, body);
    if (count == 1) {
        loop.runIteration(0);
    } else {
        HappensBeforeAnnotation start;
        HappensBeforeAnnotation finish;
        // Indices are dispatched in ascending order, so that a caller can schedule its longest tasks first.
        std::atomic<std::ptrdiff_t> nextIndex = 0;
        const auto runNextIteration = [&](std::ptrdiff_t /*tbbIndex*/) {
            start.acquire();
            ++nestingDepth;
            loop.runIteration(nextIndex++);
            --nestingDepth;
            finish.release();
        };
        const auto runAllIterations = [&] {
            tbb::parallel_for(std::ptrdiff_t{0}, count, runNextIteration, tbb::simple_partitioner());
        };
        start.release();
        if (nestingDepth == 0) {
            runAllIterations(); // while it waits, this thread executes tasks of nested loops
        } else {
            tbb::this_task_arena::isolate(runAllIterations); // prevents stealing a long task of an outer loop
        }
        finish.acquire();
    }
    loop.rethrowFirstException();
}

void setThreadLimit(int count) {
    static std::optional<tbb::global_control> limit;
    limit.reset();
    if (count > 0) {
        limit.emplace(tbb::global_control::max_allowed_parallelism, count);
    }
}

int getThreadCount() {
    const auto maxParallelism = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    return std::min(static_cast<int>(maxParallelism), tbb::this_task_arena::max_concurrency());
}

} // namespace sunder
