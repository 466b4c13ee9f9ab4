#include "core/features/playback/mixer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sunder {
namespace {

/// (1 - cos(pi step / length)) / 2
float computeRaisedCosine(Index step, Index length) {
    if (step >= length) {
        return 1;
    }
    return static_cast<float>(0.5 - 0.5 * std::cos(std::numbers::pi * static_cast<double>(step) / length));
}

} // namespace

float Mixer::Voice::getSample(Index position, int channel) const {
    if (position >= track.length) {
        return 0;
    }
    const float* samples = track.samples.get() + position;
    float sum = 0;
    int count = 0;
    for (int source = std::min(channel, track.channels - 1); source < track.channels; source += 2, ++count) {
        sum += samples[source * track.length];
    }
    return track.gain * sum / static_cast<float>(count);
}

void Mixer::setTrackSet(TrackSet trackSet) {
    trackSet_ = std::move(trackSet);
    updatePendingVoice();
}

void Mixer::selectTrack(int track) {
    // Reselecting the current track also fades: in a blind test, a missing gap would reveal that two buttons are the
    // same.
    selectedIndex_ = track;
    updatePendingVoice();
}

void Mixer::updatePendingVoice() {
    Voice voice{.format = {.rateHz = trackSet_.rateHz},
                .trackSetLength = trackSet_.rateHz > 0 ? trackSet_.length() : 0,
                .fadeLength = std::max<Index>(1, std::lround(fadeSeconds * trackSet_.rateHz))};
    float maxPeak = 1;
    for (const PlaybackTrack& track : trackSet_.tracks) {
        maxPeak = std::max(maxPeak, std::abs(track.gain) * track.peak);
        voice.format.channels = std::max(voice.format.channels, std::min(2, track.channels));
    }
    if (selectedIndex_ >= 0 && selectedIndex_ < std::ssize(trackSet_.tracks)) {
        voice.track = trackSet_.tracks[selectedIndex_];
        voice.track.gain /= maxPeak;
    }
    const bool aligned = voice.format == current_.format && voice.trackSetLength == current_.trackSetLength;
    pendingTransition_ =
        aligned && trackSet_.switchMode == SwitchMode::Crossfade ? Transition::Crossfade : Transition::ThroughSilence;
    pending_ = std::move(voice);
    if (crossfadeRemaining_ == 0) {
        previous_ = {};
    }
    if (!isAudible()) {
        current_.track = {};
    }
}

Mixer::Bounds Mixer::computeRequestedBounds() const {
    const Index length = current_.trackSetLength;
    if (!range_) {
        return {0, length};
    }
    const auto toSampleIndex = [&](double seconds) {
        return std::clamp<Index>(std::llround(seconds * current_.format.rateHz), 0, length);
    };
    const Bounds bounds{toSampleIndex(range_->startSeconds), toSampleIndex(range_->endSeconds)};
    return bounds.first < bounds.end ? bounds : Bounds{0, length};
}

void Mixer::setRange(std::optional<TimeRange> range) {
    range_ = range;
    const Bounds bounds = computeRequestedBounds();
    boundsChangePending_ = position_ < bounds.first || position_ + fadePosition_ > bounds.end;
    if (!boundsChangePending_) {
        bounds_ = bounds;
    }
}

double Mixer::positionSeconds() const {
    return seekSeconds_.value_or(static_cast<double>(position_) / std::max(1, current_.format.rateHz));
}

void Mixer::applyCommandsInSilence() {
    const bool ended = position_ > 0 && position_ == bounds_.end && !seekSeconds_;
    const double seconds = positionSeconds();
    if (pendingTransition_ != Transition::None) {
        std::swap(current_, pending_);
        pendingTransition_ = Transition::None;
    }
    crossfadeRemaining_ = 0;
    bounds_ = computeRequestedBounds();
    boundsChangePending_ = false;
    seekSeconds_.reset();
    position_ = std::llround(seconds * current_.format.rateHz);
    if (position_ < bounds_.first || position_ >= bounds_.end) {
        position_ = bounds_.first;
    }
    if ((ended && !looping_) || bounds_.end == 0) {
        playing_ = false;
    }
}

void Mixer::writeFrame(float* frame) {
    if (pendingTransition_ == Transition::Crossfade && crossfadeRemaining_ == 0) {
        std::swap(previous_, current_);
        std::swap(current_, pending_);
        pendingTransition_ = Transition::None;
        crossfadeRemaining_ = current_.fadeLength;
    }
    const float envelope = computeRaisedCosine(fadePosition_, current_.fadeLength);
    for (int channel = 0; channel < current_.format.channels; ++channel) {
        float value = current_.getSample(position_, channel);
        if (crossfadeRemaining_ > 0) {
            value = std::lerp(value, previous_.getSample(position_, channel),
                              computeRaisedCosine(crossfadeRemaining_, current_.fadeLength));
        }
        frame[channel] = std::isfinite(value) ? envelope * std::clamp(value, -1.0F, 1.0F) : 0;
    }
}

void Mixer::advance() {
    ++position_;
    crossfadeRemaining_ = std::max<Index>(0, crossfadeRemaining_ - 1);
    const bool isFadingOut =
        !playing_ || seekSeconds_ || boundsChangePending_ || pendingTransition_ == Transition::ThroughSilence;
    fadePosition_ = std::min({fadePosition_ + (isFadingOut ? -1 : 1), current_.fadeLength, bounds_.end - position_});
}

Index Mixer::render(std::span<float> output) {
    const OutputFormat initialFormat = format();
    const Index frames = std::ssize(output) / initialFormat.channels;
    for (Index frame = 0;; ++frame) {
        if (fadePosition_ == 0) {
            applyCommandsInSilence();
        }
        if (frame == frames || current_.format != initialFormat || (fadePosition_ == 0 && !playing_)) {
            return frame;
        }
        writeFrame(output.data() + frame * initialFormat.channels);
        advance();
    }
}

} // namespace sunder
