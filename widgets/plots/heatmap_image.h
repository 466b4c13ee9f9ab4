#pragma once

#include "core/features/analysis/pooling.h"
#include "widgets/plots/heatmap_data.h"

#include <QImage>

namespace sunder {

/// Converts between cell indices, axis values and plot coordinates along one dimension of a matrix. Plot coordinates
/// differ from axis values on a log or mel axis.
class AxisMapping {
public:
    AxisMapping(MatrixAxis axis, Index cells, FrequencyScale scale);

    [[nodiscard]] double valueToCoordinate(double value) const;
    [[nodiscard]] double coordinateToValue(double coordinate) const;

    /// Returns a fractional cell position, where cell i spans [i, i + 1).
    [[nodiscard]] double coordinateToCellPosition(double coordinate) const;
    [[nodiscard]] int coordinateToCell(double coordinate) const;
    [[nodiscard]] double getCellCenter(Index cell) const {
        return axis_.first + static_cast<double>(cell) * axis_.step;
    }

    // These two return plot coordinates.
    [[nodiscard]] Extent getCellExtent(Index cell) const;
    [[nodiscard]] Extent limits() const;

    [[nodiscard]] bool isLinear() const { return scale_ == FrequencyScale::Linear; }
    [[nodiscard]] Index cellCount() const { return cellCount_; }

private:
    MatrixAxis axis_;
    Index cellCount_;
    FrequencyScale scale_;
};

/// The region of a heatmap to render, and the size of the image in pixels.
struct HeatmapViewport {
    Extent x;
    Extent y;
    QSize pixels;
    FrequencyScale scale = FrequencyScale::Linear;

    bool operator==(const HeatmapViewport&) const = default;
};

struct HeatmapImage {
    QImage image;
    HeatmapViewport viewport;
    Extent colorRange;
    std::shared_ptr<const PoolingPyramid> pyramid;
    std::shared_ptr<const PoolingPyramid> scalePyramid;
};

/// Renders a non-empty heatmap, reusing the pyramids of `previous` if they belong to the same matrices. May be called
/// on any thread.
HeatmapImage renderHeatmap(const HeatmapData& heatmap, const HeatmapViewport& viewport, const HeatmapImage& previous,
                           const TaskContext& context = {});

/// Converts a cell's `value` to the unit of the color scale.
double toDisplayValue(const ColorScale& scale, double value);

/// Writes one CSV row per matrix column: its horizontal axis value, then its cells in the unit of the color scale.
void writeHeatmapCsv(const HeatmapData& heatmap, AtomicFile& file, const TaskContext& context);

} // namespace sunder
