#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace sunder::kernels {

/// A cache-line-aligned float array. It is uninitialized, so that the thread that fills it is the first to touch its
/// pages.
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(std::ptrdiff_t count);

    [[nodiscard]] float* data() { return floats_.get(); }
    [[nodiscard]] const float* data() const { return floats_.get(); }
    [[nodiscard]] std::ptrdiff_t size() const { return count_; }

private:
    struct AlignedDeleter {
        void operator()(float* floats) const { ::operator delete(floats, alignment); }
        std::align_val_t alignment;
    };

    std::unique_ptr<float, AlignedDeleter> floats_;
    std::ptrdiff_t count_ = 0;
};

} // namespace sunder::kernels
