#include "core/audio/sample_buffer.h"

#include <algorithm>
#include <cstring>

namespace sunder {

void SampleBuffer::append(const Eigen::Ref<const Matrix>& block) {
    const Index requiredLength = length_ + block.rows();
    if (requiredLength > capacity_) {
        const Index maxCapacity = std::max<Index>(4 * requiredLength, (1 << 22) / channelCount_);
        setCapacity(requiredLength <= expectedLength_ ? std::min(expectedLength_, maxCapacity)
                                                      : requiredLength + requiredLength / 2);
    }
    Eigen::Map<Matrix>(storage_.data(), capacity_, channelCount_).middleRows(length_, block.rows()) = block;
    length_ = requiredLength;
}

Matrix SampleBuffer::take() {
    setCapacity(length_);
    storage_.resize(length_, channelCount_); // preserves the values, since the element count is unchanged
    return std::move(storage_);
}

void SampleBuffer::setCapacity(Index capacity) {
    const bool isGrowing = capacity > capacity_;
    if (isGrowing) {
        storage_.conservativeResize(1, capacity * channelCount_);
    }
    for (int step = 1; step < channelCount_ && length_ > 0 && capacity != capacity_; ++step) {
        const int channel = isGrowing ? channelCount_ - step : step;
        std::memmove(storage_.data() + channel * capacity, storage_.data() + channel * capacity_,
                     length_ * sizeof(float));
    }
    storage_.conservativeResize(1, capacity * channelCount_);
    capacity_ = capacity;
}

} // namespace sunder
