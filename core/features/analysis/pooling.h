#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace sunder {

/// The half-open range of matrix cells that one pixel covers.
struct CellSpan {
    Index begin = 0;
    Index end = 0;

    bool operator==(const CellSpan&) const = default;
};

/// Returns a span for each pixel between the ascending `edges`, in coordinates where cell i of `cellCount` covers i to
/// i + 1. No span is empty, and every cell between the outer edges is in a span.
std::vector<CellSpan> computeCellSpans(std::span<const double> edges, Index cellCount);

/// Maps `low` to level 0 and `high` to level 255.
struct LevelScale {
    double low = 0;
    double high = 1;
    std::optional<double> decibelReference; ///< if set, values first become 20 log10(value / *decibelReference)
};

/// A matrix with copies that are max-pooled over 8, 64, ... columns, so that the cost of rendering depends on the pixel
/// count and hardly on the column count. Thread-safe.
class PoolingPyramid {
public:
    enum class Mode { Maximum, MaximumMagnitude };

    /// `values` must not be empty.
    PoolingPyramid(std::shared_ptr<const Matrix> values, Mode mode, const TaskContext& taskContext = {});

    [[nodiscard]] bool isBuiltFrom(const std::shared_ptr<const Matrix>& values, Mode mode) const {
        return values == values_ && mode == mode_;
    }

    /// The largest absolute value.
    [[nodiscard]] float peak() const { return peak_; }

    /// Returns the level of the extreme value in each pair of row and column spans, in row-major order, starting from
    /// the last of `rows`.
    [[nodiscard]] std::vector<std::uint8_t> computeLevels(std::span<const CellSpan> rows,
                                                          std::span<const CellSpan> columns, const LevelScale& scale,
                                                          const TaskContext& taskContext = {}) const;

private:
    void merge(Eigen::Ref<Vector> extremes, const Eigen::Ref<const Vector>& candidates) const;
    void poolColumns(CellSpan span, Vector& extremes) const;

    std::shared_ptr<const Matrix> values_;
    Mode mode_;
    std::vector<Matrix> coarserLevels_;
    float peak_ = 0;
};

} // namespace sunder
