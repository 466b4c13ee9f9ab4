#pragma once

#include "core/base/matrix.h"
#include "widgets/plots/plot.h"
#include "widgets/theme/color_map.h"

#include <memory>

namespace sunder {

/// To display a member of a shared object, use the aliasing constructor: MatrixPtr(separation,
/// &separation->speech.magnitudes).
using MatrixPtr = std::shared_ptr<const Matrix>;

enum class FrequencyScale { Linear, Log, Mel };

/// Cell i is centered on first + i * step.
struct MatrixAxis {
    QString label;
    QString unit;
    double first = 1;
    double step = 1;
    bool isFrequency = false; ///< the rows are in Hz and use the view's FrequencyScale

    bool operator==(const MatrixAxis&) const = default;
};

/// The axes of an STFT's frames and bins.
MatrixAxis makeTimeAxis(int windowSamples, int rateHz);
MatrixAxis makeFrequencyAxis(int windowSamples, int rateHz);

struct ColorScale {
    QString label;
    QString unit;
    ColorMap map = ColorMap::Amount;
    /// If set, values are magnitudes and are displayed as 20 log10(value / *decibelReference).
    std::optional<double> decibelReference;
    /// In displayed units. If unset, the upper end is the largest value. The lower end is then `decibelSpan` below it
    /// on a decibel scale, its negative with a diverging map, and 0 otherwise.
    std::optional<Extent> range;
    double decibelSpan = 80;
};

/// Row 0 is at the bottom. Negative values require ColorMap::Diverging.
struct HeatmapData {
    MatrixPtr values;
    MatrixAxis columns;
    MatrixAxis rows;
    ColorScale scale;
    /// If set, its largest value sets the color range instead, so that several heatmaps share one scale.
    MatrixPtr scaleReference;
};

// The following functions take a bins x frames matrix in Stft's layout, and return an empty heatmap for null.

/// Levels in dB relative to full scale. Pass the mixture's magnitudes as `scaleReference` to display its components on
/// the mixture's scale.
HeatmapData makeSpectrogramHeatmap(MatrixPtr magnitudes, int rateHz, MatrixPtr scaleReference = nullptr);

/// The color range is 0 to 1.
HeatmapData makeMaskHeatmap(MatrixPtr mask, int rateHz);

/// The color range is -20 to 20 dB. core/features/analysis computes the level differences.
HeatmapData makeDifferenceHeatmap(MatrixPtr decibels, int rateHz);

} // namespace sunder
