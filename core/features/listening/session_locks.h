#pragma once

#include "core/features/listening/test_plan.h"

namespace sunder {

/// Marks a listener code as in use, for every process, until destruction. It creates no file, and the kernel releases
/// it after a crash. It does nothing on a file system without locks.
class ListenerCodeLock {
public:
    ListenerCodeLock(const TestPlan& plan, std::uint32_t codeHash);
    ~ListenerCodeLock();
    ListenerCodeLock(const ListenerCodeLock&) = delete;
    ListenerCodeLock& operator=(const ListenerCodeLock&) = delete;

    /// Whether another ListenerCodeLock had the code at construction.
    [[nodiscard]] bool wasHeld() const { return wasHeld_; }

private:
    int descriptor_;
    bool wasHeld_ = false;
};

/// Serializes the read-modify-write of a test's answers between processes. Blocks until it has the lock.
/// It does nothing on a file system that cannot lock a directory.
class ResponseDirectoryLock {
public:
    explicit ResponseDirectoryLock(const TestPlan& plan);
    ~ResponseDirectoryLock();
    ResponseDirectoryLock(const ResponseDirectoryLock&) = delete;
    ResponseDirectoryLock& operator=(const ResponseDirectoryLock&) = delete;

private:
    int descriptor_;
};

} // namespace sunder
