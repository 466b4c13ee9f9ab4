#include "widgets/plots/heatmap_image.h"

#include "core/io/escaping.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sunder {
namespace {

constexpr double melCornerHz = 700;
constexpr double minimumDisplayDb = -300;

std::vector<CellSpan> computePixelSpans(const AxisMapping& mapping, Extent view, int pixels) {
    std::vector<double> edges(pixels + 1);
    for (int edge = 0; edge <= pixels; ++edge) {
        edges[edge] = mapping.coordinateToCellPosition(view.low + view.size() * edge / pixels);
    }
    return computeCellSpans(edges, mapping.cellCount());
}

Extent computeColorRange(const ColorScale& scale, double peak) {
    const bool usable = peak > 0 && std::isfinite(peak);
    if (scale.decibelReference) {
        // Round up to a multiple of 5 dB, so that the color range is stable during a slider drag.
        const double top = usable ? 5 * std::ceil(toDisplayValue(scale, peak) / 5) : 0;
        return {top - scale.decibelSpan, top};
    }
    const double top = usable ? peak : 1;
    return {scale.map == ColorMap::Diverging ? -top : 0, top};
}

} // namespace

AxisMapping::AxisMapping(MatrixAxis axis, Index cells, FrequencyScale scale)
    : axis_(std::move(axis)), cellCount_(cells), scale_(axis_.isFrequency ? scale : FrequencyScale::Linear) {}

double AxisMapping::valueToCoordinate(double value) const {
    if (scale_ == FrequencyScale::Log) {
        // A log axis cannot reach 0 Hz, so it starts at half the bin spacing.
        return std::log(std::max(value, axis_.step / 2));
    }
    return scale_ == FrequencyScale::Mel ? std::log1p(std::max(value, 0.0) / melCornerHz) : value;
}

double AxisMapping::coordinateToValue(double coordinate) const {
    if (scale_ == FrequencyScale::Log) {
        return std::exp(coordinate);
    }
    return scale_ == FrequencyScale::Mel ? melCornerHz * std::expm1(coordinate) : coordinate;
}

double AxisMapping::coordinateToCellPosition(double coordinate) const {
    return (coordinateToValue(coordinate) - axis_.first) / axis_.step + 0.5;
}

int AxisMapping::coordinateToCell(double coordinate) const {
    return static_cast<int>(std::clamp(coordinateToCellPosition(coordinate), 0.0, static_cast<double>(cellCount_ - 1)));
}

Extent AxisMapping::getCellExtent(Index cell) const {
    return {valueToCoordinate(getCellCenter(cell) - axis_.step / 2),
            valueToCoordinate(getCellCenter(cell) + axis_.step / 2)};
}

Extent AxisMapping::limits() const {
    if (axis_.isFrequency) {
        return {valueToCoordinate(axis_.first), valueToCoordinate(getCellCenter(cellCount_ - 1))};
    }
    const bool startsAtZero = axis_.first == 0 && !axis_.unit.isEmpty();
    return {startsAtZero ? 0 : getCellExtent(0).low, getCellExtent(cellCount_ - 1).high};
}

double toDisplayValue(const ColorScale& scale, double value) {
    return scale.decibelReference ? std::max(minimumDisplayDb, 20 * std::log10(value / *scale.decibelReference))
                                  : value;
}

HeatmapImage renderHeatmap(const HeatmapData& heatmap, const HeatmapViewport& viewport, const HeatmapImage& previous,
                           const TaskContext& context) {
    const auto poolingMode = heatmap.scale.map == ColorMap::Diverging ? PoolingPyramid::Mode::MaximumMagnitude
                                                                      : PoolingPyramid::Mode::Maximum;
    const auto reuseOrBuildPyramid = [&](const MatrixPtr& values,
                                         const std::shared_ptr<const PoolingPyramid>& candidate) {
        return candidate && candidate->isBuiltFrom(values, poolingMode)
                   ? candidate
                   : std::make_shared<const PoolingPyramid>(values, poolingMode, context);
    };
    HeatmapImage rendered{.viewport = viewport, .pyramid = reuseOrBuildPyramid(heatmap.values, previous.pyramid)};
    const bool usesScaleReference =
        heatmap.scaleReference && heatmap.scaleReference != heatmap.values && heatmap.scaleReference->size() > 0;
    rendered.scalePyramid =
        usesScaleReference ? reuseOrBuildPyramid(heatmap.scaleReference, previous.scalePyramid) : rendered.pyramid;
    rendered.colorRange = heatmap.scale.range.value_or(computeColorRange(heatmap.scale, rendered.scalePyramid->peak()));

    const auto [width, height] = std::pair(viewport.pixels.width(), viewport.pixels.height());
    auto levels = rendered.pyramid->computeLevels(
        computePixelSpans({heatmap.rows, heatmap.values->rows(), viewport.scale}, viewport.y, height),
        computePixelSpans({heatmap.columns, heatmap.values->cols(), FrequencyScale::Linear}, viewport.x, width),
        {.low = rendered.colorRange.low,
         .high = rendered.colorRange.high,
         .decibelReference = heatmap.scale.decibelReference},
        context);
    QImage indexed(levels.data(), width, height, width, QImage::Format_Indexed8);
    indexed.setColorTable(getColorTable(heatmap.scale.map));
    rendered.image = indexed.convertToFormat(QImage::Format_RGB32);
    if (rendered.image.isNull()) { // how QImage reports a failed allocation
        throw std::bad_alloc();
    }
    return rendered;
}

void writeHeatmapCsv(const HeatmapData& heatmap, AtomicFile& file, const TaskContext& context) {
    const Matrix& values = *heatmap.values;
    const AxisMapping rows(heatmap.rows, values.rows(), FrequencyScale::Linear);
    const AxisMapping columns(heatmap.columns, values.cols(), FrequencyScale::Linear);
    const std::string quantity = PlotAxis{heatmap.scale.label, heatmap.scale.unit}.text().toStdString();
    std::vector<std::string> cells(values.rows() + 1);
    cells[0] = escapeCsv(PlotAxis{heatmap.columns.label, heatmap.columns.unit}.text().toStdString());
    for (Index row = 0; row < values.rows(); ++row) {
        const std::string rowValue = formatCsvNumber(rows.getCellCenter(row));
        cells[row + 1] = escapeCsv(quantity + " at " +
                                   (heatmap.rows.unit.isEmpty() ? heatmap.rows.label.toStdString() + " " + rowValue
                                                                : rowValue + " " + heatmap.rows.unit.toStdString()));
    }
    file.write(formatCsvRow(cells));
    for (Index column = 0; column < values.cols(); ++column) {
        context.throwIfCancelled();
        cells[0] = formatCsvNumber(columns.getCellCenter(column));
        for (Index row = 0; row < values.rows(); ++row) {
            cells[row + 1] = formatCsvNumber(toDisplayValue(heatmap.scale, values(row, column)));
        }
        file.write(formatCsvRow(cells));
    }
}

} // namespace sunder
