#pragma once

#include <QColor>
#include <QList>

namespace sunder {

enum class ColorMap {
    Level,    ///< magma, for signal levels
    Amount,   ///< viridis, for masks, scores, errors and coherence
    Diverging ///< blue through white to red, for differences
};

/// Returns 256 colors, from the lowest value to the highest.
const QList<QRgb>& getColorTable(ColorMap map);

/// Returns the color at `fraction`, which is clamped to [0, 1].
QColor sampleColorMap(ColorMap map, double fraction);

/// Returns black or white, whichever has the higher contrast with `background`.
QColor getContrastingTextColor(const QColor& background);

} // namespace sunder
