#include "core/dsp/stft.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/dsp/fft_plans.h"

#include <kiss_fftr.h>

#include <algorithm>
#include <numbers>

namespace sunder {
namespace {

constexpr Index framesPerTask = 128;

} // namespace

Stft::Stft(int windowSamples) {
    if (!isSupportedWindow(windowSamples)) {
        throw Error("A window of " + std::to_string(windowSamples) +
                    " samples is impossible: it must be a multiple of 4 with no prime factor above 5");
    }
    window_.resize(windowSamples);
    for (int i = 0; i < windowSamples; ++i) {
        window_[i] = static_cast<float>(0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / windowSamples));
    }
}

bool Stft::isSupportedWindow(int windowSamples) {
    return windowSamples >= 4 && windowSamples % 4 == 0 && kiss_fft_next_fast_size(windowSamples) == windowSamples;
}

void Stft::analyzeFrame(std::span<const float> signal, Index center, std::complex<float>* spectrum) const {
    FftPlans& plans = FftPlans::getForSize(windowSamples());
    const Index start = center - windowSamples() / 2;
    const Index first = std::max<Index>(start, 0);
    const Index count = std::min<Index>(start + windowSamples(), std::ssize(signal)) - first;
    if (count < windowSamples()) {
        plans.samples.setZero();
    }
    if (count > 0) {
        plans.samples.segment(first - start, count) =
            window_.segment(first - start, count).cwiseProduct(Vector::Map(signal.data() + first, count));
    }
    kiss_fftr(plans.forward.get(), plans.samples.data(), reinterpret_cast<kiss_fft_cpx*>(spectrum));
}

float Stft::computeOverlapWeight(Index sample, Index frameCount) const {
    const Index hop = hopSamples();
    const Index hopIndex = sample / hop;
    float weight = 0;
    for (Index frame = std::max<Index>(hopIndex - 1, 0); frame <= std::min(hopIndex + 2, frameCount - 1); ++frame) {
        const float value = window_[sample - frame * hop + 2 * hop];
        weight += value * value;
    }
    return weight;
}

void Stft::overlapAdd(const SpectrumSource& getSpectrum, Index frameCount, Index firstSample,
                      Eigen::Ref<Signal> output) const {
    const Index hop = hopSamples();
    const Index endSample = firstSample + output.size();
    FftPlans& plans = FftPlans::getForSize(windowSamples());
    output.setZero();
    for (Index frame = std::max<Index>(firstSample / hop - 1, 0); frame < frameCount && (frame - 2) * hop < endSample;
         ++frame) {
        kiss_fftri(plans.inverse.get(), reinterpret_cast<const kiss_fft_cpx*>(getSpectrum(frame)),
                   plans.samples.data());
        plans.samples.array() *= window_.array() * (1 / static_cast<float>(windowSamples()));
        const Index frameStart = (frame - 2) * hop;
        const Index first = std::max(frameStart, firstSample);
        const Index count = std::min(frameStart + windowSamples(), endSample) - first;
        output.segment(first - firstSample, count) += plans.samples.segment(first - frameStart, count);
    }
    // Away from the signal's ends, four squared Hann windows overlap and their sum is constant.
    constexpr float interiorWeight = 1.5F;
    const Index interiorStart = std::clamp(hop, firstSample, endSample);
    const Index interiorEnd = std::clamp((frameCount - 2) * hop, interiorStart, endSample);
    output.segment(interiorStart - firstSample, interiorEnd - interiorStart) /= interiorWeight;
    for (const auto& [first, end] : {std::pair{firstSample, interiorStart}, {interiorEnd, endSample}}) {
        for (Index sample = first; sample < end; ++sample) {
            output[sample - firstSample] /= computeOverlapWeight(sample, frameCount);
        }
    }
}

ComplexMatrix Stft::forward(const Signal& signal, const TaskContext& taskContext) const {
    const Index frameCount = countFrames(signal.size());
    ComplexMatrix spectrum(binCount(), frameCount);
    parallelFor((frameCount + framesPerTask - 1) / framesPerTask, [&](Index task) {
        taskContext.throwIfCancelled();
        for (Index frame = task * framesPerTask; frame < std::min((task + 1) * framesPerTask, frameCount); ++frame) {
            analyzeFrame({signal.data(), static_cast<std::size_t>(signal.size())}, frame * hopSamples(),
                         spectrum.col(frame).data());
        }
    });
    return spectrum;
}

Signal Stft::inverse(const ComplexMatrix& spectrum, Index sampleCount, const TaskContext& taskContext) const {
    const Index samplesPerTask = framesPerTask * hopSamples();
    Signal signal(sampleCount);
    // Each task owns a range of samples, and repeats the three frames that overlap the neighboring ranges.
    parallelFor((sampleCount + samplesPerTask - 1) / samplesPerTask, [&](Index task) {
        taskContext.throwIfCancelled();
        const Index first = task * samplesPerTask;
        overlapAdd([&](Index frame) { return spectrum.col(frame).data(); }, spectrum.cols(), first,
                   signal.segment(first, std::min(samplesPerTask, sampleCount - first)));
    });
    return signal;
}

void computeMagnitudes(std::span<const std::complex<float>> spectrum, float* result) {
    // The square of a float cannot overflow or underflow a double, and this is far faster than hypot.
    const auto* parts = reinterpret_cast<const float*>(spectrum.data());
    for (std::size_t i = 0; i < spectrum.size(); ++i) {
        const double real = parts[2 * i];
        const double imaginary = parts[2 * i + 1];
        result[i] = static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
    }
}

Matrix computeMagnitudes(const ComplexMatrix& spectrum) {
    Matrix result(spectrum.rows(), spectrum.cols());
    computeMagnitudes({spectrum.data(), static_cast<std::size_t>(spectrum.size())}, result.data());
    return result;
}

} // namespace sunder
