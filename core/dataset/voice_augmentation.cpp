#include "core/dataset/voice_augmentation.h"

#include "core/base/parallel.h"
#include "core/dataset/speech_detector.h"
#include "core/dsp/stft.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

namespace sunder {
namespace {

// Chosen on validation audio.
constexpr double lowPitchHz = 95;       ///< the speech's 10th percentile is lowered to this
constexpr double highPitchHz = 450;     ///< and its 90th percentile raised to this,
constexpr double pitchRatioLimit = 2.5; ///< but by no more than this, since the formants move too
constexpr double unchangedFraction = 0.25;
constexpr double maxEqualizerTermDb = 8;

/// Multiplies a magnitude spectrum by a smooth curve, as another microphone and room would: four cosines over log
/// frequency.
void applyRandomEqualizer(Eigen::Ref<Vector> frame, Random& random) {
    const Eigen::ArrayXf logFrequency = Eigen::ArrayXf::LinSpaced(frame.size(), 0, 128).max(1).log() / std::log(128.0F);
    Eigen::ArrayXf gainDb = Eigen::ArrayXf::Zero(frame.size());
    for (const float term : {1.0F, 2.0F, 3.0F, 4.0F}) {
        gainDb += static_cast<float>(random.nextUniform(-maxEqualizerTermDb, maxEqualizerTermDb)) *
                  (term * std::numbers::pi_v<float> * logFrequency).cos();
    }
    frame.array() *= (gainDb * (std::numbers::ln10_v<float> / 20)).exp();
}

} // namespace

void VoiceAugmentation::analyzeFrame(const Signal& signal, Index center, int windowSamples, Random random,
                                     float* result) const {
    const bool isUnchanged = random.nextUniform() < unchangedFraction;
    // The first bins of a window that is r times as long are those of the signal played r times as fast.
    auto size = isUnchanged ? windowSamples
                            : static_cast<int>(windowSamples * minPitchRatio *
                                               std::pow(maxPitchRatio / minPitchRatio, random.nextUniform()));
    while (!Stft::isSupportedWindow(size)) {
        ++size;
    }
    const Stft stft(size);
    std::vector<std::complex<float>> spectrum(std::max(size, windowSamples) / 2 + 1);
    stft.analyzeFrame({signal.data(), static_cast<std::size_t>(signal.size())}, center, spectrum.data());
    auto frame = Vector::Map(result, windowSamples / 2 + 1);
    computeMagnitudes(std::span(spectrum).first(frame.size()), result);
    frame *= static_cast<float>(windowSamples) / static_cast<float>(size);
    if (!isUnchanged) {
        applyRandomEqualizer(frame, random);
    }
}

VoiceAugmentation chooseVoiceAugmentation(const Clips& speech, const TaskContext& taskContext) {
    constexpr std::size_t minPitchCount = 20;

    std::vector<std::vector<double>> pitchesByClip(speech.size());
    parallelFor(std::ssize(speech), [&](Index i) {
        pitchesByClip[i] = measureSyllablePitchesHz(speech[i]->samples, speech[i]->rateHz, taskContext);
    });
    std::vector<double> pitchesHz(std::from_range, pitchesByClip | std::views::join);
    if (pitchesHz.size() < minPitchCount) {
        return {};
    }
    std::ranges::sort(pitchesHz);
    return {.minPitchRatio = std::min(1.0, lowPitchHz / pitchesHz[pitchesHz.size() / 10]),
            .maxPitchRatio = std::min(pitchRatioLimit, highPitchHz / pitchesHz[pitchesHz.size() * 9 / 10])};
}

} // namespace sunder
