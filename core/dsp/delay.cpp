#include "core/dsp/delay.h"

#include <kiss_fftr.h>

#include <algorithm>
#include <bit>
#include <complex>
#include <memory>

namespace sunder {
namespace {

using CorrelationPlan = std::unique_ptr<kiss_fftr_state, void (*)(void*)>;

kiss_fft_cpx* getKissData(Eigen::VectorXcf& spectrum) {
    return reinterpret_cast<kiss_fft_cpx*>(spectrum.data());
}

/// Returns the `size`-point spectrum of `count` samples from index `first`, times `gain`. Samples outside `signal` and
/// beyond `count` are zero.
Eigen::VectorXcf computeBlockSpectrum(const Signal& signal, Index first, Index count, float gain, Index size,
                                      const CorrelationPlan& plan) {
    Signal block = Signal::Zero(size);
    const Index begin = std::clamp<Index>(first, 0, signal.size());
    const Index end = std::clamp<Index>(first + count, 0, signal.size());
    if (begin < end) {
        block.segment(begin - first, end - begin) = gain * signal.segment(begin, end - begin);
    }
    Eigen::VectorXcf spectrum(size / 2 + 1);
    kiss_fftr(plan.get(), block.data(), getKissData(spectrum));
    return spectrum;
}

} // namespace

Delay measureDelay(const Signal& signal, const Signal& reference, Index maxSamples, const TaskContext& taskContext) {
    const auto signalGain = static_cast<float>(1 / signal.cast<double>().norm());
    const auto referenceGain = static_cast<float>(1 / reference.cast<double>().norm());
    if (!std::isfinite(signalGain) || !std::isfinite(referenceGain)) {
        return {};
    }
    // Block processing makes the cost linear in the signal length and allows cancellation between blocks.
    const auto blockSize = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(4 * maxSamples + 4)));
    // Short signals fit into one smaller transform, in which the correlation wraps around only into leading zeros.
    const Index wholeSize = std::max({signal.size(), reference.size(), maxSamples + 4}) + maxSamples;
    const bool isSingleBlock = wholeSize < blockSize;
    const Index size = isSingleBlock ? kiss_fftr_next_fast_size_real(static_cast<int>(wholeSize)) : blockSize;
    const Index hopSamples = isSingleBlock ? size : size - 2 * maxSamples;
    const CorrelationPlan forward(kiss_fftr_alloc(static_cast<int>(size), 0, nullptr, nullptr), std::free);
    const CorrelationPlan inverse(kiss_fftr_alloc(static_cast<int>(size), 1, nullptr, nullptr), std::free);
    Eigen::VectorXcf sum = Eigen::VectorXcf::Zero(size / 2 + 1);
    for (Index first = 0; first < reference.size(); first += hopSamples) {
        taskContext.throwIfCancelled();
        sum += computeBlockSpectrum(signal, first - maxSamples, size, signalGain, size, forward)
                   .cwiseProduct(
                       computeBlockSpectrum(reference, first, hopSamples, referenceGain, size, forward).conjugate());
    }
    Signal correlation(size);
    kiss_fftri(inverse.get(), getKissData(sum), correlation.data());
    Index peakIndex = 0;
    const float peak = correlation.head(2 * maxSamples + 1).cwiseAbs().maxCoeff(&peakIndex);
    return {peakIndex - maxSamples, static_cast<double>(peak) / static_cast<double>(size)};
}

Delay findSignificantDelay(const Signal& signal, const Signal& reference, int rateHz, const TaskContext& taskContext) {
    constexpr Index maxDelaySeconds = 5;
    constexpr double minImprovement = 1.259; // 1 dB
    const Index maxSamples = std::min(maxDelaySeconds * rateHz, std::max(reference.size(), signal.size()) / 2);
    const Delay delay = measureDelay(signal, reference, maxSamples, taskContext);
    if (!delay.isCorrelated()) {
        return {0, delay.correlation};
    }
    const Index length = std::min(signal.size(), reference.size());
    const double unalignedCorrelation = signal.head(length).cast<double>().dot(reference.head(length).cast<double>()) /
                                        (signal.cast<double>().norm() * reference.cast<double>().norm());
    // SI-SDR is r^2 / (1 - r^2) for a correlation r. Cross-multiplying avoids a division by zero.
    const double aligned = delay.correlation * delay.correlation;
    const double unaligned = unalignedCorrelation * unalignedCorrelation;
    const bool isSignificant =
        aligned * (1 - unaligned) > minImprovement * unaligned * (1 - aligned) && aligned > unaligned + 1e-5;
    return {isSignificant ? delay.samples : 0, delay.correlation};
}

} // namespace sunder
