#pragma once

#include <cstdint>
#include <string>

namespace sunder {

/// The minimum of the physical memory, this process's resource limits and its cgroup limits, in bytes.
std::uint64_t getMemoryLimit();

/// Throws Error if `bytes` exceeds 80% of getMemoryLimit(). The message states what `operation` needs and the limit,
/// followed by `advice`.
void requireMemory(std::uint64_t bytes, const std::string& operation, const std::string& advice);

} // namespace sunder
