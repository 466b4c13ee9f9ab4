#pragma once

#include "widgets/theme/theme.h"

#include <QSettings>

#include <algorithm>

namespace sunder {

inline constexpr auto themePreferenceKey = "theme";

/// Clamps a stored value that is out of range.
inline Theme readThemePreference(const QSettings& preferences) {
    const int value = preferences.value(themePreferenceKey).toInt();
    return static_cast<Theme>(std::clamp(value, 0, static_cast<int>(Theme::Dark)));
}

inline void writeThemePreference(QSettings& preferences, Theme theme) {
    preferences.setValue(themePreferenceKey, static_cast<int>(theme));
}

} // namespace sunder
