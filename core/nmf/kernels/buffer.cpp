#include "core/nmf/kernels/buffer.h"

#include <sys/mman.h>

namespace sunder::kernels {

Buffer::Buffer(std::ptrdiff_t count) : count_(count) {
    constexpr std::size_t cacheLineBytes = 64;
    constexpr std::size_t hugePageBytes = 2U << 20U;
    const std::size_t bytes = count * sizeof(float);
    const std::align_val_t alignment{bytes >= hugePageBytes ? hugePageBytes : cacheLineBytes};
    floats_ = {static_cast<float*>(::operator new(bytes, alignment)), AlignedDeleter{alignment}};
    if (bytes >= hugePageBytes) {
        // The result is ignored because this is only a hint. With small pages, each pass over the frames stalls on TLB
        // misses.
        madvise(floats_.get(), bytes - bytes % hugePageBytes, MADV_HUGEPAGE);
    }
}

} // namespace sunder::kernels
