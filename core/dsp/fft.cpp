#include "core/dsp/fft.h"

#include "core/dsp/fft_plans.h"

#include <algorithm>
#include <bit>

namespace sunder {
namespace {

Eigen::VectorXcf computeZeroPaddedFft(const Eigen::Ref<const Signal>& signal, int size) {
    FftPlans& plans = FftPlans::getForSize(size);
    plans.samples.head(signal.size()) = signal;
    plans.samples.tail(size - signal.size()).setZero();
    Eigen::VectorXcf spectrum(size / 2 + 1);
    kiss_fftr(plans.forward.get(), plans.samples.data(), reinterpret_cast<kiss_fft_cpx*>(spectrum.data()));
    return spectrum;
}

} // namespace

Signal computeInverseFft(const Eigen::VectorXcf& spectrum) {
    Signal signal(2 * (spectrum.size() - 1));
    kiss_fftri(FftPlans::getForSize(static_cast<int>(signal.size())).inverse.get(),
               reinterpret_cast<const kiss_fft_cpx*>(spectrum.data()), signal.data());
    return signal;
}

Signal convolveCircularly(const Signal& signal, const Signal& response) {
    // Overlap-add with transforms that fit the cache takes half as long as one transform of a long signal.
    const auto size = static_cast<int>(std::bit_ceil(static_cast<std::size_t>(2 * response.size() + 4)));
    const Index hopSamples = size - response.size() + 1;
    const Eigen::VectorXcf responseSpectrum = computeZeroPaddedFft(response / static_cast<float>(size), size);
    Signal linear = Signal::Zero(signal.size() + size);
    for (Index first = 0; first < signal.size(); first += hopSamples) {
        const auto block = signal.segment(first, std::min(hopSamples, signal.size() - first));
        linear.segment(first, size) +=
            computeInverseFft(computeZeroPaddedFft(block, size).cwiseProduct(responseSpectrum));
    }
    Signal wrapped = Signal::Zero(signal.size());
    for (Index first = 0; first < linear.size(); first += signal.size()) {
        const Index count = std::min(signal.size(), linear.size() - first);
        wrapped.head(count) += linear.segment(first, count);
    }
    return wrapped;
}

} // namespace sunder
