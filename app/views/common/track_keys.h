#pragma once

#include <QString>

namespace sunder {

/// The shortcut key of each PlaybackController::Track, by index. Only the first five pins have one.
inline constexpr QLatin1StringView trackKeys("1234056789");

/// The shortcut key that plays `track`, or an empty string if it has none.
inline QString getTrackKey(int track) {
    return track < trackKeys.size() ? QString(trackKeys[track]) : QString();
}

} // namespace sunder
