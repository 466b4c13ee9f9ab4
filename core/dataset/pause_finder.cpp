#include "core/dataset/pause_finder.h"

#include "core/base/error.h"

#include <algorithm>
#include <format>
#include <utility>

namespace sunder {
namespace {

constexpr int pauseFramesPerSecond = 100;

/// A frame is speech if the speech stem exceeds -10 dB of the noise stem, over this many frames on each side of it.
/// The threshold is above the noise that leaks into the speech stem, and below the weak sounds of audible speech.
constexpr Index speechTestRadius = 2;
constexpr double minimumSpeechToNoiseEnergy = 0.1;

/// Onsets and decays are below the threshold, and reverberation makes a decay the longer of the two.
constexpr Index marginFramesBeforeSpeech = 10;
constexpr Index marginFramesAfterSpeech = 20;

/// 60 dB below the recording's mean, so that dither and the rounding errors of the stems count as digital silence.
constexpr double silenceToMeanEnergy = 1e-6;

struct StemFrameEnergies {
    Eigen::ArrayXd speech, noise, mixture;
};

/// The frames from `first` to `end`, exclusive.
struct PauseFrames {
    Index first = 0;
    Index end = 0;

    [[nodiscard]] Index size() const { return end - first; }
};

/// Ignores an incomplete last frame. Double precision keeps the squares of any float in range.
StemFrameEnergies measureStemFrameEnergies(const Signal& speech, const Signal& noise, Index frameSamples) {
    const Index frameCount = speech.size() / frameSamples;
    const auto measureEnergies = [&](const auto& samples) -> Eigen::ArrayXd {
        return Eigen::ArrayXd::NullaryExpr(frameCount, [&](Index frame) {
            return samples.segment(frame * frameSamples, frameSamples).template cast<double>().squaredNorm();
        });
    };
    return {measureEnergies(speech), measureEnergies(noise), measureEnergies(speech + noise)};
}

/// Marks the frames of speech and of digital silence, with their margins.
std::vector<bool> markNonPauseFrames(const StemFrameEnergies& energies) {
    const Index frameCount = energies.mixture.size();
    const auto clampFrames = [&](Index first, Index last) {
        return PauseFrames{std::max<Index>(first, 0), std::min(last + 1, frameCount)};
    };
    std::vector<bool> isExcluded(frameCount);
    const auto excludeFrames = [&](PauseFrames frames) {
        std::fill(isExcluded.begin() + frames.first, isExcluded.begin() + frames.end, true);
    };
    const double silenceEnergy = silenceToMeanEnergy * energies.mixture.mean();
    for (Index frame = 0; frame < frameCount; ++frame) {
        if (energies.mixture[frame] <= silenceEnergy) {
            excludeFrames(clampFrames(frame - 1, frame + 1)); // its neighbors may be partly silent
            continue;
        }
        const PauseFrames window = clampFrames(frame - speechTestRadius, frame + speechTestRadius);
        if (energies.speech.segment(window.first, window.size()).sum() >
            minimumSpeechToNoiseEnergy * energies.noise.segment(window.first, window.size()).sum()) {
            excludeFrames(clampFrames(frame - marginFramesBeforeSpeech, frame + marginFramesAfterSpeech));
        }
    }
    return isExcluded;
}

std::vector<PauseFrames> findLongestPauseFrames(const std::vector<bool>& isExcluded, double minimumFrameCount) {
    std::vector<PauseFrames> pauses;
    for (Index first = 0, end = 0; end <= std::ssize(isExcluded); ++end) {
        if (end == std::ssize(isExcluded) || isExcluded[end]) {
            if (static_cast<double>(end - first) >= minimumFrameCount) {
                pauses.push_back({first, end});
            }
            first = end + 1;
        }
    }
    if (pauses.size() > maximumPauseCount) {
        // Of equally long pauses, the earlier is kept.
        std::ranges::nth_element(pauses, pauses.begin() + maximumPauseCount, {},
                                 [](const PauseFrames& pause) { return std::pair(-pause.size(), pause.first); });
        pauses.resize(maximumPauseCount);
        std::ranges::sort(pauses, {}, &PauseFrames::first);
    }
    return pauses;
}

} // namespace

std::vector<TimeRange> findPauses(const Signal& speech, const Signal& noise, int rateHz) {
    if (speech.size() != noise.size() || rateHz <= 0) {
        throw Error(std::format("Finding pauses needs stems of equal length and a positive rate, but they have {} and "
                                "{} samples at {} Hz",
                                speech.size(), noise.size(), rateHz));
    }
    const Index frameSamples = std::max(1, rateHz / pauseFramesPerSecond);
    const StemFrameEnergies energies = measureStemFrameEnergies(speech, noise, frameSamples);
    if (energies.mixture.size() == 0 || !energies.mixture.allFinite()) {
        return {};
    }
    const auto getSeconds = [&](Index frame) { return static_cast<double>(frame * frameSamples) / rateHz; };
    std::vector<TimeRange> ranges;
    for (const PauseFrames& pause : findLongestPauseFrames(
             markNonPauseFrames(energies), minimumPauseSeconds * rateHz / static_cast<double>(frameSamples))) {
        ranges.push_back({getSeconds(pause.first), getSeconds(pause.end)});
    }
    return ranges;
}

} // namespace sunder
