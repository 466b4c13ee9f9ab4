#pragma once

#include "core/base/matrix.h"

namespace sunder {

/// A sliding window on a stream, addressed by positions in the whole stream. Each channel is a column.
class SampleQueue {
public:
    explicit SampleQueue(Index channels) : samples_(0, channels) {}

    /// The first position that is still buffered, and the position after the last.
    [[nodiscard]] Index begin() const { return begin_; }
    [[nodiscard]] Index end() const { return end_; }

    [[nodiscard]] auto getRange(Index from, Index to) const { return samples_.middleRows(from - origin_, to - from); }

    void append(const Eigen::Ref<const Matrix>& block) {
        const Index bufferedCount = end_ - begin_;
        if (end_ - origin_ + block.rows() > samples_.rows()) {
            const Matrix buffered = getRange(begin_, end_);
            if (const Index requiredCount = bufferedCount + block.rows(); requiredCount > samples_.rows()) {
                samples_.resize(requiredCount + requiredCount / 16, samples_.cols());
            }
            samples_.topRows(bufferedCount) = buffered;
            origin_ = begin_;
        }
        samples_.middleRows(end_ - origin_, block.rows()) = block;
        end_ += block.rows();
    }

    void dropBefore(Index position) { begin_ = std::clamp(position, begin_, end_); }

private:
    Matrix samples_;
    Index origin_ = 0; ///< the position of the first row
    Index begin_ = 0;
    Index end_ = 0;
};

} // namespace sunder
