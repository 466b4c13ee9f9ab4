#pragma once

#include "core/features/playback/track_set.h"

#include <optional>
#include <span>

namespace sunder {

/// Every start, stop, seek, switch and loop end has a raised-cosine fade of this length (ITU-R BS.1534-3 section 5.3).
constexpr double fadeSeconds = 0.005;

/// The format that render() writes: interleaved mono or stereo. Extra channels are downmixed alternately to left and
/// right.
struct OutputFormat {
    int rateHz = 0;
    int channels = 1;

    bool operator==(const OutputFormat&) const = default;
};

/// Renders a TrackSet under transport commands. It needs no audio device, and must be used from one thread. A command
/// takes effect within the next one or two fades, and the latest command wins.
class Mixer {
public:
    /// Playback continues at the same position, or from the start if `trackSet` ends before that position.
    void setTrackSet(TrackSet trackSet);

    /// An out-of-range index selects silence.
    void selectTrack(int track);

    /// Restricts playback to `range`. nullopt plays the whole track.
    void setRange(std::optional<TimeRange> range);
    void setLooping(bool looping) { looping_ = looping; }
    void seek(double seconds) { seekSeconds_ = seconds; }
    void play() { playing_ = true; }
    void pause() { playing_ = false; }

    /// False after pause(), and after reaching the end without looping, which resets the position to the start.
    [[nodiscard]] bool isPlaying() const { return playing_; }

    /// True while the output has not faded out completely.
    [[nodiscard]] bool isAudible() const { return fadePosition_ > 0; }

    /// Playback position of the next sample, in seconds.
    [[nodiscard]] double positionSeconds() const;

    /// The format that the next call to render() will write.
    [[nodiscard]] OutputFormat format() const { return switchesImmediately() ? pending_.format : current_.format; }

    /// Fills `output` from its start with samples between -1 and 1, and returns the sample count per channel. It
    /// returns early when playback ends or the format changes. It never allocates, frees or blocks.
    Index render(std::span<float> output);

private:
    /// A track and the properties of its TrackSet that rendering needs.
    struct Voice {
        PlaybackTrack track;
        OutputFormat format;
        Index trackSetLength = 0;
        Index fadeLength = 1;

        [[nodiscard]] float getSample(Index position, int channel) const;
    };

    enum class Transition { None, Crossfade, ThroughSilence };

    struct Bounds {
        Index first = 0;
        Index end = 0;
    };

    [[nodiscard]] bool switchesImmediately() const {
        return pendingTransition_ != Transition::None && fadePosition_ == 0;
    }
    [[nodiscard]] Bounds computeRequestedBounds() const;
    void updatePendingVoice();
    void applyCommandsInSilence();
    void writeFrame(float* frame);
    void advance();

    TrackSet trackSet_;
    int selectedIndex_ = 0;
    std::optional<TimeRange> range_;
    std::optional<double> seekSeconds_;
    bool looping_ = false;
    bool playing_ = false;

    // render() only swaps these, so that it never releases the last reference to a track's samples.
    Voice previous_, current_, pending_;
    Transition pendingTransition_ = Transition::None;
    Bounds bounds_;
    bool boundsChangePending_ = false;
    Index position_ = 0;
    Index fadePosition_ = 0;       ///< position in the fade-in, from 0 to fadeLength
    Index crossfadeRemaining_ = 0; ///< samples until `previous_` is silent
};

} // namespace sunder
