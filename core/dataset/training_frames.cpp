#include "core/dataset/training_frames.h"

#include "core/base/random.h"
#include "core/dsp/stft.h"

#include <algorithm>

namespace sunder {
namespace {

/// The frame stride never reduces a source below this, so that a preview of short audio still resembles the result.
constexpr Index minTrainingFrameCount = 512;

/// Numbers the STFT frames of a list of clips consecutively.
class ClipFrames {
public:
    /// `clips` must outlive this object.
    ClipFrames(const Clips& clips, int windowSamples) : clips_(clips), stft_(windowSamples), firstFrames_{0} {
        for (const ClipPtr& clip : clips) {
            firstFrames_.push_back(firstFrames_.back() + stft_.countFrames(clip->samples.size()));
        }
    }

    struct Position {
        const Signal& samples;
        Index center;
    };

    [[nodiscard]] Index getFrameCount() const { return firstFrames_.back(); }

    [[nodiscard]] Position findPosition(Index frame) const {
        const auto first = std::ranges::upper_bound(firstFrames_, frame) - 1;
        return {clips_[first - firstFrames_.begin()]->samples, (frame - *first) * stft_.hopSamples()};
    }

    void writeMagnitudes(Index frame, float* result) const {
        const auto [samples, center] = findPosition(frame);
        thread_local std::vector<std::complex<float>> spectrum;
        spectrum.resize(stft_.binCount());
        stft_.analyzeFrame({samples.data(), static_cast<std::size_t>(samples.size())}, center, spectrum.data());
        computeMagnitudes(spectrum, result);
    }

private:
    const Clips& clips_;
    Stft stft_;
    std::vector<Index> firstFrames_; ///< of each clip, followed by the total
};

} // namespace

Index countTrainingFrames(const Clips& clips, const TrainingConfig& config, const VoiceAugmentation& augmentation) {
    constexpr Index minAugmentedFrameCount = 8192;
    const Index totalCount = std::max(ClipFrames(clips, config.stft.windowSamples).getFrameCount(),
                                      augmentation.isActive() ? minAugmentedFrameCount : 0);
    return std::max(totalCount / config.frameStride, std::min(totalCount, minTrainingFrameCount));
}

TiledSpectrogram makeTrainingFrames(const Clips& clips, const TrainingConfig& config, const TaskContext& taskContext,
                                    const VoiceAugmentation& augmentation) {
    const ClipFrames frames(clips, config.stft.windowSamples);
    std::vector<Index> selected(countTrainingFrames(clips, config, augmentation));
    for (Index i = 0; i < std::ssize(selected); ++i) {
        selected[i] = i * frames.getFrameCount() / std::ssize(selected);
    }
    if (config.options.solver == Solver::MiniBatch) {
        Random(config.options.seed).shuffle(selected);
    }
    const auto fillColumn = [&](Index i, float* column) {
        if (augmentation.isActive()) {
            const auto [samples, center] = frames.findPosition(selected[i]);
            augmentation.analyzeFrame(samples, center, config.stft.windowSamples, Random(config.options.seed).fork(i),
                                      column);
        } else {
            frames.writeMagnitudes(selected[i], column);
        }
    };
    return {config.stft.getBinCount(), std::ssize(selected), fillColumn, taskContext};
}

Matrix sampleMagnitudeFrames(const Clips& clips, int windowSamples, Index maxFrameCount,
                             const TaskContext& taskContext) {
    const ClipFrames frames(clips, windowSamples);
    Matrix V(windowSamples / 2 + 1, std::min(frames.getFrameCount(), maxFrameCount));
    for (Index column = 0; column < V.cols(); ++column) {
        taskContext.throwIfCancelled();
        frames.writeMagnitudes((2 * column + 1) * frames.getFrameCount() / (2 * V.cols()), V.col(column).data());
    }
    return V;
}

std::uint64_t estimateTrainingBytes(const TrainingSet& training, const TrainingConfig& config) {
    const Index frameCount = countTrainingFrames(training.speech, config) + countTrainingFrames(training.noise, config);
    const Index binCount = config.stft.getBinCount();
    const Index rank = config.options.rank;
    // The magnitudes, two dictionaries' activations for each frame, and at most one accumulator for every 256 frames.
    const Index accumulatorCount = 2 * std::min<Index>(frameCount / 256 + 2, 128) + 16;
    return (frameCount * (binCount + 2 * rank) + accumulatorCount * binCount * rank) * sizeof(float);
}

} // namespace sunder
