// QProcess starts a child with clone(CLONE_VM | CLONE_VFORK). ThreadSanitizer treats every clone() as a fork, and
// aborts if the child shares the parent's memory. In its builds, this definition makes the call a real fork.

#ifdef __SANITIZE_THREAD__

#include <cstdarg>
#include <dlfcn.h>
#include <sched.h>

extern "C" int clone(int (*function)(void*), void* stack, int flags, void* argument, ...) noexcept {
    std::va_list optionalArguments;
    va_start(optionalArguments, argument);
    auto* const parentThreadId = va_arg(optionalArguments, pid_t*); // Qt receives the pidfd here
    va_end(optionalArguments);
    static const auto nextClone = reinterpret_cast<decltype(&clone)>(dlsym(RTLD_NEXT, "clone"));
    return nextClone(function, stack, flags & ~(CLONE_VM | CLONE_VFORK), argument, parentThreadId, nullptr, nullptr);
}

#endif
