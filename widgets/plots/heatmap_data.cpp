#include "widgets/plots/heatmap_data.h"

namespace sunder {
namespace {

int inferWindowSamples(const Matrix& binsByFrames) {
    return 2 * static_cast<int>(binsByFrames.rows() - 1);
}

HeatmapData makeStftHeatmap(MatrixPtr values, int rateHz, ColorScale scale) {
    if (!values || values->rows() < 2) {
        return {};
    }
    const int window = inferWindowSamples(*values);
    return {.values = std::move(values),
            .columns = makeTimeAxis(window, rateHz),
            .rows = makeFrequencyAxis(window, rateHz),
            .scale = std::move(scale)};
}

} // namespace

MatrixAxis makeTimeAxis(int windowSamples, int rateHz) {
    return {.label = Plot::tr("Time"), .unit = "s", .first = 0, .step = windowSamples / 4.0 / rateHz};
}

MatrixAxis makeFrequencyAxis(int windowSamples, int rateHz) {
    const double step = static_cast<double>(rateHz) / windowSamples;
    return {.label = Plot::tr("Frequency"), .unit = "Hz", .first = 0, .step = step, .isFrequency = true};
}

HeatmapData makeSpectrogramHeatmap(MatrixPtr magnitudes, int rateHz, MatrixPtr scaleReference) {
    const double fullScale = magnitudes ? inferWindowSamples(*magnitudes) / 4.0 : 1;
    HeatmapData heatmap = makeStftHeatmap(
        std::move(magnitudes), rateHz,
        {.label = Plot::tr("Level"), .unit = "dB", .map = ColorMap::Level, .decibelReference = fullScale});
    heatmap.scaleReference = std::move(scaleReference);
    return heatmap;
}

HeatmapData makeMaskHeatmap(MatrixPtr mask, int rateHz) {
    return makeStftHeatmap(std::move(mask), rateHz, {.label = Plot::tr("Gain"), .range = Extent{0, 1}});
}

HeatmapData makeDifferenceHeatmap(MatrixPtr decibels, int rateHz) {
    return makeStftHeatmap(
        std::move(decibels), rateHz,
        {.label = Plot::tr("Difference"), .unit = "dB", .map = ColorMap::Diverging, .range = Extent{-20, 20}});
}

} // namespace sunder
