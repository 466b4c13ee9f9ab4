#include "core/dataset/speech_detector.h"

#include "core/audio/resample.h"
#include "core/base/parallel.h"
#include "core/dsp/stft.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <vector>

// The thresholds were chosen on validation audio.
namespace sunder {
namespace {

constexpr int analysisRateHz = 8000;
constexpr int windowSamples = 384;
constexpr double hzPerBin = double{analysisRateHz} / windowSamples;
constexpr double secondsPerFrame = windowSamples / 4.0 / analysisRateHz;
constexpr Index binCount = 97;         ///< up to 2 kHz
constexpr Index blockFrameCount = 250; ///< the frames that share one estimate of the background

constexpr Index pitchCount = 130;

/// The candidates extend above the range of speech, so that a higher voice is not mistaken for its subharmonic.
double getPitchHz(Index pitch) {
    return 70 * std::exp2(static_cast<double>(pitch) / 48);
}

struct PitchFrame {
    float power = 0;
    Index pitch = -1; ///< -1 unless the frame is voiced
};

float getBinWeight(Index bin) {
    return static_cast<float>(1 / std::sqrt(std::max(static_cast<double>(bin) * hzPerBin, 100.0)));
}

/// pitches x bins: positive at each pitch's first twelve harmonics, and negative between them.
Matrix makeHarmonicCombs() {
    return Matrix::NullaryExpr(pitchCount, binCount, [](Index pitch, Index bin) {
        const double harmonic = static_cast<double>(bin) * hzPerBin / getPitchHz(pitch);
        return harmonic > 0.6 && harmonic < 12.5
                   ? static_cast<float>(std::cos(2 * std::numbers::pi * harmonic)) * getBinWeight(bin)
                   : 0;
    });
}

/// Computes the power and pitch of each of `frames`, the first of which has index `firstFrame` in `signal`.
void analyzeBlock(const Signal& signal, Index firstFrame, std::span<PitchFrame> frames) {
    static const Matrix combs = makeHarmonicCombs();
    static const Vector weights = Vector::NullaryExpr(binCount, [](Index bin) { return getBinWeight(bin); });
    const Stft stft(windowSamples);
    ComplexMatrix spectrum(stft.binCount(), std::ssize(frames));
    for (Index t = 0; t < spectrum.cols(); ++t) {
        stft.analyzeFrame({signal.data(), static_cast<std::size_t>(signal.size())},
                          (firstFrame + t) * stft.hopSamples(), spectrum.col(t).data());
    }
    const Matrix V = computeMagnitudes(spectrum).topRows(binCount);
    Vector background(binCount);
    for (Index bin = 0; bin < binCount; ++bin) {
        Vector values = V.row(bin);
        const auto quantile = values.begin() + values.size() * 3 / 10;
        std::nth_element(values.begin(), quantile, values.end());
        background[bin] = *quantile;
    }
    for (Index t = 0; t < V.cols(); ++t) {
        const Vector foreground = (V.col(t) - 2 * background).cwiseMax(0);
        frames[t].power = V.col(t).squaredNorm();
        const bool isProminent = foreground.squaredNorm() > 2 * background.squaredNorm();
        const bool isMostlyBelow1kHz = 2 * foreground.head(binCount / 2).squaredNorm() > foreground.squaredNorm();
        if (Index pitch = 0; isProminent && isMostlyBelow1kHz &&
                             Vector(combs * foreground).maxCoeff(&pitch) > 0.4F * weights.dot(foreground) &&
                             getPitchHz(pitch) < 300) {
            frames[t].pitch = pitch;
        }
    }
}

/// Whether a run of continuous pitch lasts 80 to 540 ms, changes pitch, and is 6 dB above a dip on each side.
bool isSyllable(std::span<const PitchFrame> frames, Index first, Index end) {
    constexpr Index dipFrameCount = 25;
    const auto getPowers = [&](Index from, Index to) {
        from = std::max<Index>(from, 0);
        return frames.subspan(from, std::min(to, std::ssize(frames)) - from) |
               std::views::transform(&PitchFrame::power);
    };
    const auto [lowest, highest] = std::ranges::minmax(frames.subspan(first, end - first), {}, &PitchFrame::pitch);
    return end - first >= 7 && end - first <= 45 && highest.pitch - lowest.pitch >= 2 &&
           std::ranges::max(getPowers(first, end)) >
               4 * std::max(std::ranges::min(getPowers(first - dipFrameCount, first + 1)),
                            std::ranges::min(getPowers(end - 1, end + dipFrameCount)));
}

std::vector<std::span<const PitchFrame>> findSyllables(std::span<const PitchFrame> frames) {
    std::vector<std::span<const PitchFrame>> syllables;
    for (Index first = 0, end = 1; first < std::ssize(frames); first = end++) {
        while (frames[first].pitch >= 0 && end < std::ssize(frames) && frames[end].pitch >= 0 &&
               std::abs(frames[end].pitch - frames[end - 1].pitch) <= 3) {
            ++end;
        }
        if (isSyllable(frames, first, end)) {
            syllables.push_back(frames.subspan(first, end - first));
        }
    }
    return syllables;
}

std::vector<PitchFrame> analyzeSignal(const Signal& signal, int rateHz, const TaskContext& taskContext) {
    Signal resampled = resampleSignal(signal, rateHz, analysisRateHz, taskContext.withoutProgress());
    resampled.stableNormalize();
    std::vector<PitchFrame> frames(Stft(windowSamples).countFrames(resampled.size()));
    const Index blockCount = std::max<Index>(1, std::ssize(frames) / blockFrameCount);
    parallelFor(blockCount, [&](Index block) {
        taskContext.throwIfCancelled();
        const Index first = block * std::ssize(frames) / blockCount;
        analyzeBlock(resampled, first,
                     std::span(frames).subspan(first, (block + 1) * std::ssize(frames) / blockCount - first));
    });
    return frames;
}

} // namespace

std::optional<TimeRange> findSpeech(const Signal& signal, int rateHz, const TaskContext& taskContext) {
    const std::vector<PitchFrame> frames = analyzeSignal(signal, rateHz, taskContext);
    const auto getSeconds = [&](const PitchFrame& frame) {
        return static_cast<double>(&frame - frames.data()) * secondsPerFrame;
    };
    for (const auto group : findSyllables(frames) | std::views::slide(4)) {
        const double startSeconds = getSeconds(group.front().front());
        if (getSeconds(group.back().front()) - startSeconds < 2.5) {
            return TimeRange{startSeconds, getSeconds(group.back().back())};
        }
    }
    return std::nullopt;
}

std::vector<double> measureSyllablePitchesHz(const Signal& signal, int rateHz, const TaskContext& taskContext) {
    const std::vector<PitchFrame> frames = analyzeSignal(signal, rateHz, taskContext);
    std::vector<double> pitchesHz;
    for (const PitchFrame& frame : findSyllables(frames) | std::views::join) {
        pitchesHz.push_back(getPitchHz(frame.pitch));
    }
    return pitchesHz;
}

} // namespace sunder
