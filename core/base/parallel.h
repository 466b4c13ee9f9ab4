#pragma once

#include <cstddef>
#include <functional>

namespace sunder {

/// Calls `body` for the indices 0 to `count` - 1 on all cores, with denormals flushed to zero, and returns when all
/// calls have finished. Calls start in ascending order. Loops may nest. If calls throw, the exception of the lowest
/// index is rethrown, and higher indices may be skipped.
void parallelFor(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body);

/// Limits all subsequent loops in this process to `count` threads. 0 means one thread per core.
void setThreadLimit(int count);

/// The maximum number of threads that a loop may use.
int getThreadCount();

} // namespace sunder
