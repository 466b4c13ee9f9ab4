#include "core/features/analysis/pooling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <ranges>

namespace sunder {
namespace {

constexpr Index poolingFactor = 8;
constexpr Index minColumnsToPool = 2048;

/// The distinct spans of a list, and each pixel's index into them. At high zoom, adjacent pixels cover the same cell.
struct DistinctSpans {
    std::vector<CellSpan> spans;
    std::vector<std::uint32_t> indexByPixel;

    explicit DistinctSpans(std::span<const CellSpan> pixelSpans) {
        indexByPixel.reserve(pixelSpans.size());
        for (const CellSpan& span : pixelSpans) {
            if (spans.empty() || spans.back() != span) {
                spans.push_back(span);
            }
            indexByPixel.push_back(static_cast<std::uint32_t>(spans.size() - 1));
        }
    }
};

void convertToLevels(Vector& values, const LevelScale& scale) {
    double slope = 1;
    double offset = 0;
    if (scale.decibelReference) {
        values = values.array().max(std::numeric_limits<float>::min()).log();
        slope = 20 / std::numbers::ln10;
        offset = -20 * std::log10(*scale.decibelReference);
    }
    const double levelsPerUnit = 255 / (scale.high - scale.low);
    values = values.array() * static_cast<float>(slope * levelsPerUnit) +
             static_cast<float>((offset - scale.low) * levelsPerUnit + 0.5);
}

} // namespace

std::vector<CellSpan> computeCellSpans(std::span<const double> edges, Index cellCount) {
    const auto clampToIndex = [](double position, Index last) {
        return static_cast<Index>(std::clamp(position, 0.0, static_cast<double>(last)));
    };
    std::vector<CellSpan> spans;
    for (std::size_t pixel = 0; pixel + 1 < edges.size(); ++pixel) {
        // The cells whose centers are in the pixel or, if there are none, the cell under the pixel's center.
        CellSpan span{clampToIndex(std::ceil(edges[pixel] - 0.5), cellCount),
                      clampToIndex(std::ceil(edges[pixel + 1] - 0.5), cellCount)};
        if (span.begin == span.end) {
            span.begin = clampToIndex(std::midpoint(edges[pixel], edges[pixel + 1]), cellCount - 1);
            span.end = span.begin + 1;
        }
        spans.push_back(span);
    }
    if (!spans.empty()) {
        constexpr double roundingError = 1e-6;
        spans.front().begin = std::min(spans.front().begin, clampToIndex(edges.front() + roundingError, cellCount - 1));
        spans.back().end = std::max(spans.back().end, clampToIndex(std::ceil(edges.back() - roundingError), cellCount));
    }
    return spans;
}

PoolingPyramid::PoolingPyramid(std::shared_ptr<const Matrix> values, Mode mode, const TaskContext& taskContext)
    : values_(std::move(values)), mode_(mode) {
    const Matrix* finer = values_.get();
    while (finer->cols() >= minColumnsToPool) {
        Matrix level(finer->rows(), (finer->cols() + poolingFactor - 1) / poolingFactor);
        for (Index column = 0; column < finer->cols(); ++column) {
            if (column % poolingFactor == 0) {
                taskContext.throwIfCancelled();
                level.col(column / poolingFactor) = finer->col(column);
            } else {
                merge(level.col(column / poolingFactor), finer->col(column));
            }
        }
        finer = &coarserLevels_.emplace_back(std::move(level));
    }
    peak_ = finer->cwiseAbs().maxCoeff();
}

void PoolingPyramid::merge(Eigen::Ref<Vector> extremes, const Eigen::Ref<const Vector>& candidates) const {
    if (mode_ == Mode::Maximum) {
        extremes = extremes.cwiseMax(candidates);
    } else {
        extremes = (candidates.array().abs() > extremes.array().abs()).select(candidates, extremes);
    }
}

void PoolingPyramid::poolColumns(CellSpan span, Vector& extremes) const {
    extremes = values_->col(span.begin);
    for (Index column = span.begin + 1; column < span.end;) {
        const Matrix* level = values_.get();
        Index width = 1;
        for (const Matrix& coarser : coarserLevels_) {
            if (column % (width * poolingFactor) != 0 || column + width * poolingFactor > span.end) {
                break;
            }
            level = &coarser;
            width *= poolingFactor;
        }
        merge(extremes, level->col(column / width));
        column += width;
    }
}

std::vector<std::uint8_t> PoolingPyramid::computeLevels(std::span<const CellSpan> rows,
                                                        std::span<const CellSpan> columns, const LevelScale& scale,
                                                        const TaskContext& taskContext) const {
    const DistinctSpans rowSpans(rows);
    const DistinctSpans columnSpans(columns);
    const std::size_t width = columnSpans.spans.size();
    std::vector<std::uint8_t> distinct(rowSpans.spans.size() * width);
    Vector extremes;
    Vector pooled(std::ssize(rowSpans.spans));
    for (std::size_t x = 0; x < width; ++x) {
        taskContext.throwIfCancelled();
        poolColumns(columnSpans.spans[x], extremes);
        for (Index y = 0; y < pooled.size(); ++y) {
            float extreme = extremes[rowSpans.spans[y].begin];
            for (Index row = rowSpans.spans[y].begin + 1; row < rowSpans.spans[y].end; ++row) {
                const float value = extremes[row];
                extreme = mode_ == Mode::Maximum ? std::max(extreme, value)
                                                 : (std::abs(value) > std::abs(extreme) ? value : extreme);
            }
            pooled[y] = extreme;
        }
        convertToLevels(pooled, scale);
        // In this order, min and max turn NaN into 0.
        for (Index y = 0; y < pooled.size(); ++y) {
            distinct[y * width + x] = static_cast<std::uint8_t>(std::min(255.0F, std::max(0.0F, pooled[y])));
        }
    }

    std::vector<std::uint8_t> pixels(rows.size() * columns.size());
    std::uint8_t* out = pixels.data();
    for (const std::uint32_t y : rowSpans.indexByPixel | std::views::reverse) {
        const std::uint8_t* line = &distinct[y * width];
        out = std::ranges::transform(columnSpans.indexByPixel, out, [line](std::uint32_t x) { return line[x]; }).out;
    }
    return pixels;
}

} // namespace sunder
