#include "core/features/analysis/plot_data.h"

#include "core/base/error.h"

#include <algorithm>
#include <limits>
#include <numbers>

namespace sunder {

Matrix computeDifferenceDb(const Matrix& a, const Matrix& b) {
    if (a.rows() != b.rows() || a.cols() != b.cols()) {
        throw Error("Two spectrograms can be compared only if they have the same window and length.");
    }
    if (a.size() == 0) {
        return a;
    }
    const float floor = std::max(1e-4F * std::max(a.maxCoeff(), b.maxCoeff()), std::numeric_limits<float>::min());
    return (a.array().max(floor) / b.array().max(floor)).log() * (20 / std::numbers::ln10_v<float>);
}

std::vector<std::pair<Index, float>> downsampleByMaximum(const Vector& values, Index count) {
    std::vector<std::pair<Index, float>> peaks(std::min(count, values.size()));
    const Index segmentCount = std::ssize(peaks);
    for (Index segmentIndex = 0; auto& [index, value] : peaks) {
        const Index first = segmentIndex * values.size() / segmentCount;
        const Index end = ++segmentIndex * values.size() / segmentCount;
        value = values.segment(first, end - first).maxCoeff(&index);
        index += first;
    }
    return peaks;
}

} // namespace sunder
