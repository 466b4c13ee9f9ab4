#include "core/metrics/correlator.h"

#include <kissfft.hh>

#include <algorithm>

namespace sunder {
namespace {

// Overlap-save: each block holds historySamples of overlap for the longest delay, followed by newSamples.
constexpr Index blockSamples = 8192;
constexpr Index historySamples = distortionTaps - 1;
constexpr Index newSamples = blockSamples - historySamples;
constexpr Index blockBins = blockSamples / 2 + 1;

/// Power-of-two plans have no scratch buffer, so all threads can share this one.
const kissfft<double>& getCorrelatorPlan() {
    static const kissfft<double> shared(blockSamples / 2, false);
    return shared;
}

/// Computes the spectrum of block `index` of `signal`, with all but its last `span` samples set to zero.
void transformBlock(const Signal& signal, Index index, Index span, Eigen::Ref<Eigen::VectorXcd> spectrum) {
    const Index end = (index + 1) * newSamples;
    const Index first = std::max<Index>(end - span, 0);
    const Index count = std::min(end, signal.size()) - first;
    Eigen::VectorXd block = Eigen::VectorXd::Zero(blockSamples);
    block.segment(blockSamples - (end - first), count) = signal.segment(first, count).cast<double>();
    getCorrelatorPlan().transform_real(block.data(), spectrum.data());
    spectrum[blockBins - 1] = spectrum[0].imag(); // KissFFT packs the two real bins into one
    spectrum[0].imag(0);
}

/// Returns the first distortionTaps samples of the real signal whose one-sided spectrum is `halfSpectrum`. The Hartley
/// transform (real part minus imaginary part) is its own inverse, so the forward plan is sufficient.
Eigen::VectorXd computeFirstLags(const Eigen::Ref<const Eigen::VectorXcd>& halfSpectrum) {
    Eigen::VectorXd hartley(blockSamples);
    hartley.head(blockBins) = halfSpectrum.real() - halfSpectrum.imag();
    hartley.tail(blockBins - 2) = (halfSpectrum.real() + halfSpectrum.imag()).segment(1, blockBins - 2).reverse();
    Eigen::VectorXcd lags(blockSamples / 2);
    getCorrelatorPlan().transform_real(hartley.data(), lags.data());
    lags[0].imag(0);
    return (lags.head(distortionTaps).real() - lags.head(distortionTaps).imag()) / static_cast<double>(blockSamples);
}

} // namespace

Correlator::Correlator(const Signal& reference, const TaskContext& taskContext)
    : blockSpectra_(blockBins, (reference.size() + newSamples - 1) / newSamples) {
    const double scale = 1 / reference.cast<double>().norm();
    for (Index block = 0; block < blockSpectra_.cols(); ++block) {
        taskContext.throwIfCancelled();
        transformBlock(reference, block, blockSamples, blockSpectra_.col(block));
        blockSpectra_.col(block) = blockSpectra_.col(block).conjugate() * scale;
    }
}

Eigen::MatrixXd Correlator::correlate(const Signal& probe, std::span<const Correlator* const> references,
                                      const TaskContext& taskContext) {
    const Index count = std::ssize(references);
    Eigen::MatrixXcd crossSpectra = Eigen::MatrixXcd::Zero(blockBins, count);
    Eigen::VectorXcd spectrum(blockBins);
    for (Index block = 0; block < references.front()->blockSpectra_.cols(); ++block) {
        taskContext.throwIfCancelled();
        transformBlock(probe, block, newSamples, spectrum);
        for (Index i = 0; i < count; ++i) {
            crossSpectra.col(i) += spectrum.cwiseProduct(references[i]->blockSpectra_.col(block));
        }
    }
    Eigen::MatrixXd correlations(distortionTaps, count);
    for (Index i = 0; i < count; ++i) {
        correlations.col(i) = computeFirstLags(crossSpectra.col(i));
    }
    return correlations / probe.cast<double>().norm();
}

} // namespace sunder
