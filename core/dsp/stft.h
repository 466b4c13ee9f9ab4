#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <complex>
#include <functional>
#include <span>

namespace sunder {

/// The short-time Fourier transform with a periodic Hann window and 75% overlap.
/// Frame t is centered on sample t * hop, and samples outside the signal are zero. Thread-safe.
class Stft {
public:
    /// Throws Error unless supports(windowSamples).
    explicit Stft(int windowSamples);

    /// Whether `windowSamples` is a multiple of 4 with no prime factor above 5.
    static bool isSupportedWindow(int windowSamples);

    [[nodiscard]] int windowSamples() const { return static_cast<int>(window_.size()); }
    [[nodiscard]] int hopSamples() const { return windowSamples() / 4; }
    [[nodiscard]] int binCount() const { return windowSamples() / 2 + 1; }
    [[nodiscard]] Index countFrames(Index sampleCount) const { return sampleCount / hopSamples() + 1; }

    /// binCount x frameCount, unscaled: a full-scale sine peaks at windowSamples / 4.
    [[nodiscard]] ComplexMatrix forward(const Signal& signal, const TaskContext& taskContext = {}) const;

    /// The exact inverse of forward() for a signal of length `samples`, and the least-squares inverse of a modified
    /// spectrum.
    [[nodiscard]] Signal inverse(const ComplexMatrix& spectrum, Index sampleCount,
                                 const TaskContext& taskContext = {}) const;

    /// Writes the binCount() values of the frame centered on signal[center]. `center` may lie outside the signal.
    void analyzeFrame(std::span<const float> signal, Index center, std::complex<float>* spectrum) const;

    /// Returns the binCount() values of a frame. They must stay valid until the next call.
    using SpectrumSource = std::function<const std::complex<float>*(Index frame)>;

    /// Writes the samples from `firstSample` on of the signal that has `frameCount` frames. It reads only the frames
    /// that overlap `output`, and a sample's value does not depend on how the signal is divided among calls.
    void overlapAdd(const SpectrumSource& getSpectrum, Index frameCount, Index firstSample,
                    Eigen::Ref<Signal> output) const;

private:
    /// The sum of the squared windows that cover `sample` when there are `frameCount` frames.
    [[nodiscard]] float computeOverlapWeight(Index sample, Index frameCount) const;

    Vector window_;
};

/// The absolute values of `spectrum`, without overflow or underflow at any level that audio can have.
Matrix computeMagnitudes(const ComplexMatrix& spectrum);
void computeMagnitudes(std::span<const std::complex<float>> spectrum, float* result);

} // namespace sunder
