#pragma once

#include "core/base/matrix.h"

namespace sunder {

/// A growable buffer for blocks of samples whose total length is uncertain. It never keeps two copies of the samples.
class SampleBuffer {
public:
    /// `expectedLength` is a hint. A wrong value costs little, since capacity is allocated only as samples arrive.
    SampleBuffer(int channelCount, Index expectedLength)
        : channelCount_(channelCount), expectedLength_(expectedLength) {}

    /// `block` has a column for each channel.
    void append(const Eigen::Ref<const Matrix>& block);

    [[nodiscard]] Index length() const { return length_; }

    /// Moves the samples out. The buffer must not be used afterwards.
    Matrix take();

private:
    void setCapacity(Index capacity);

    int channelCount_;
    Index expectedLength_;
    Index length_ = 0;
    Index capacity_ = 0;
    Matrix storage_{1, 0}; ///< planar, `capacity_` samples per channel; Eigen resizes a single row in place
};

} // namespace sunder
