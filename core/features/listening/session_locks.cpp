#include "core/features/listening/session_locks.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace sunder {

ListenerCodeLock::ListenerCodeLock(const TestPlan& plan, std::uint32_t codeHash)
    : descriptor_(open((plan.directory / planFileName).c_str(), O_RDONLY | O_CLOEXEC)) {
    // A shared advisory lock on byte `codeHash` of test.json, which may lie past the end of the file.
    const auto applyLock = [&](int command, short type) {
        struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = codeHash, .l_len = 1};
        return fcntl(descriptor_, command, &range) == 0 && range.l_type != F_UNLCK;
    };
    applyLock(F_OFD_SETLK, F_RDLCK);
    wasHeld_ = applyLock(F_OFD_GETLK, F_WRLCK);
}

ListenerCodeLock::~ListenerCodeLock() {
    close(descriptor_);
}

ResponseDirectoryLock::ResponseDirectoryLock(const TestPlan& plan)
    : descriptor_(open(plan.answersDirectory().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX));
}

ResponseDirectoryLock::~ResponseDirectoryLock() {
    close(descriptor_);
}

} // namespace sunder
