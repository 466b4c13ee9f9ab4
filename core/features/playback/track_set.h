#pragma once

#include "core/audio/audio.h"

#include <memory>
#include <vector>

namespace sunder {

/// Samples to play, shared with their owner and never copied. A default-constructed track is silent.
struct PlaybackTrack {
    std::shared_ptr<const float> samples; ///< planar: one channel after another
    Index length = 0;
    int channels = 1;
    float gain = 1;
    /// Peak amplitude before `gain`. For a track longer than about a minute, it is estimated from evenly spaced blocks.
    float peak = 0;
};

/// Makes a track that refers to `samples` (a Signal, or a Matrix with one column per channel), which `owner` must keep
/// alive and unchanged. It takes well under a millisecond at any length.
///     makePlaybackTrack(snapshot, snapshot->separation->speech.samples)
PlaybackTrack makePlaybackTrack(const std::shared_ptr<const void>& owner, const Signal& samples, float gain = 1);
PlaybackTrack makePlaybackTrack(const std::shared_ptr<const void>& owner, const Matrix& samples, float gain = 1);

/// Makes a track that owns its samples.
PlaybackTrack makePlaybackTrack(Signal samples, float gain = 1);

/// The transition between two tracks.
enum class SwitchMode {
    Crossfade,     ///< no gap, for tuning by ear
    ThroughSilence ///< a fade out, then a fade in, as ITU-R BS.1534-3 section 5.3 prescribes
};

/// Time-aligned tracks, of which one plays at a time. If any would exceed full scale, all are attenuated equally.
struct TrackSet {
    int rateHz = 0;
    std::vector<PlaybackTrack> tracks;
    SwitchMode switchMode = SwitchMode::Crossfade;

    /// Length of the longest track, in samples.
    [[nodiscard]] Index length() const;
    [[nodiscard]] double seconds() const;
};

} // namespace sunder
