#pragma once

namespace sunder {

/// Loads the library `soname` permanently, and returns the address of the function `name` in it or in its dependencies.
/// Throws Error.
void* resolveSymbol(const char* soname, const char* name);

} // namespace sunder

/// A pointer to `function`, with the type that its header declares. The library `soname` is loaded at the first call.
/// This is for rarely used libraries whose dependencies, over a hundred, would otherwise slow down every startup.
#define SUNDER_LAZY_FUNCTION(soname, function)                                                                         \
    ([] {                                                                                                              \
        static void* const address = sunder::resolveSymbol(soname, #function);                                         \
        return reinterpret_cast<decltype(&(function))>(address);                                                       \
    }())
