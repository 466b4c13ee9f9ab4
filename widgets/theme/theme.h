#pragma once

#include "core/model/settings.h"

#include <QColor>
#include <QPalette>

namespace sunder {

enum class Theme { System, Light, Dark };

/// Sets the Fusion style and a palette for the application. Theme::System is light or dark according to the desktop
/// palette at the first call.
void applyTheme(Theme theme);

bool isDark(const QPalette& palette);

/// A color with one variant for the light palette and one for the dark palette.
struct ThemedColor {
    QColor light;
    QColor dark;

    [[nodiscard]] QColor resolve(const QPalette& palette) const { return isDark(palette) ? dark : light; }
    bool operator==(const ThemedColor&) const = default;
};

/// Semantic colors. A role has the same color in every view.
enum class ColorRole {
    Speech,
    Noise,
    Mixture,
    Reference,
    Current,
    Good,
    Warning,
    Error,
    Secondary,
    SelfError,
    CrossError
};

ThemedColor getThemedColor(ColorRole role);
ThemedColor getThemedColor(Source source);
ThemedColor getThemedColor(Method method);

/// The color of a series that has no ColorRole. The colors repeat with a period of 18.
ThemedColor getSeriesColor(int index);

} // namespace sunder
