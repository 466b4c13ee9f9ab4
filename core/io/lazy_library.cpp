#include "core/io/lazy_library.h"

#include "core/base/error.h"

#include <dlfcn.h>

namespace sunder {

void* resolveSymbol(const char* soname, const char* name) {
    void* library = dlopen(soname, RTLD_LAZY);
    void* function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr) {
        const char* cause = dlerror();
        throw Error(soname, std::string("is required, but cannot be loaded: ") + (cause != nullptr ? cause : name));
    }
    return function;
}

} // namespace sunder
