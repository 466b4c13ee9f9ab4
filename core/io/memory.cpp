#include "core/io/memory.h"

#include "core/base/error.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

namespace sunder {

std::uint64_t getMemoryLimit() {
    auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit resourceLimit{}; getrlimit(resource, &resourceLimit) == 0) {
            limit = std::min<std::uint64_t>(limit, resourceLimit.rlim_cur);
        }
    }
    // Containers and job schedulers set their limit on the process's cgroup or on one of its ancestors.
    std::ifstream cgroups("/proc/self/cgroup");
    for (std::string line; std::getline(cgroups, line);) {
        const bool isCgroupV2 = line.starts_with("0::/");
        if (!isCgroupV2 && !line.contains(":memory:/")) {
            continue;
        }
        std::filesystem::path directory = isCgroupV2 ? "/sys/fs" : "/sys/fs/cgroup";
        for (const auto& component :
             std::filesystem::path(isCgroupV2 ? "cgroup" : "memory") / line.substr(line.find('/') + 1)) {
            directory /= component;
            if (std::uint64_t allowedBytes = 0;
                std::ifstream(directory / (isCgroupV2 ? "memory.max" : "memory.limit_in_bytes")) >> allowedBytes) {
                limit = std::min(limit, allowedBytes);
            }
        }
    }
    return limit;
}

void requireMemory(std::uint64_t bytes, const std::string& operation, const std::string& advice) {
    const std::uint64_t allowedBytes = getMemoryLimit() / 5 * 4;
    if (bytes > allowedBytes) {
        throw Error(operation + " needs " + std::to_string(bytes / 1000000) + " MB, and the limit is " +
                    std::to_string(allowedBytes / 1000000) + " MB (80% of the memory that this process may use). " +
                    advice);
    }
}

} // namespace sunder
