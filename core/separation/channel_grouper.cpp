#include "core/separation/channel_grouper.h"

#include <algorithm>
#include <numeric>

namespace sunder {
namespace {

/// Channels are linked above this coherence. One talker gives 0.55 or more down to 0 dB SNR, even in pure
/// reverberation. Two talkers give about 0.1, and up to 0.45 with the same noise in both at 0 dB SNR or with crosstalk
/// at -15 dB.
constexpr double linkThreshold = 0.47;

/// After the first segment the coherence must pass the threshold by this much, so that groups do not alternate.
constexpr double hysteresis = 0.03;

/// The weight of the earlier segments, which keeps the decision through a pause.
constexpr double decayPerSegment = 0.75;

} // namespace

ChannelGrouper::ChannelGrouper(int channelCount, Index binCount, int rateHz) : labels_(channelCount) {
    // The band that holds most of speech's energy. The stride bounds the cost for long windows.
    constexpr Index maxBinCount = 128;
    const auto findBin = [&](double hz) { return std::min<Index>(binCount, std::lround(2 * hz / rateHz * binCount)); };
    const Index endBin = findBin(4000);
    for (Index bin = findBin(100); bin < endBin; bin += 1 + endBin / (maxBinCount + 2)) {
        bins_.push_back(bin);
    }
    crossSpectra_.assign(bins_.size(), Eigen::MatrixXcd::Zero(channelCount, channelCount));
}

ChannelGrouping ChannelGrouper::addSegment(std::span<const ComplexMatrix> spectra, const Matrix& mask,
                                           Index firstColumn, Index frameCount, const TaskContext& taskContext) {
    const int channelCount = static_cast<int>(spectra.size());
    Eigen::MatrixXcd speech(frameCount, channelCount);
    for (std::size_t i = 0; i < bins_.size(); ++i) {
        taskContext.throwIfCancelled();
        // The fourth power leaves the frames that speech dominates, also under a soft mask.
        const Eigen::ArrayXd weights =
            mask.row(bins_[i]).segment(firstColumn, frameCount).cast<double>().array().square().square();
        for (int channel = 0; channel < channelCount; ++channel) {
            const auto spectrum = spectra[channel].row(bins_[i]).segment(firstColumn, frameCount);
            speech.col(channel) = spectrum.transpose().cast<std::complex<double>>().array() * weights;
        }
        for (int a = 0; a < channelCount; ++a) {
            for (int b = 0; b <= a; ++b) {
                crossSpectra_[i](a, b) = decayPerSegment * crossSpectra_[i](a, b) + speech.col(a).dot(speech.col(b));
            }
        }
    }

    const Eigen::ArrayXXd coherence = computeCoherence();
    std::vector<int> labels(channelCount);
    std::ranges::iota(labels, 0);
    for (int a = 0; a < channelCount; ++a) {
        for (int b = 0; b < a; ++b) {
            const double margin = isFirstSegment_ ? 0 : labels_[a] == labels_[b] ? -hysteresis : hysteresis;
            if (coherence(a, b) > linkThreshold + margin) {
                std::ranges::replace(labels, int{labels[a]}, int{labels[b]});
            }
        }
    }
    // A silent channel is the same under any mask, so it needs none of its own.
    Index audibleChannel = 0;
    coherence.matrix().diagonal().maxCoeff(&audibleChannel);
    for (int channel = 0; channel < channelCount; ++channel) {
        labels[channel] = coherence(channel, channel) == 0 ? labels[audibleChannel] : labels[channel];
    }
    labels_ = labels;
    isFirstSegment_ = false;

    ChannelGrouping grouping(channelCount);
    for (int a = 0; a < channelCount; ++a) {
        for (int b = 0; b < channelCount; ++b) {
            if (labels[a] == labels[b]) {
                grouping[a].push_back(b);
            }
        }
    }
    return grouping;
}

Eigen::ArrayXXd ChannelGrouper::computeCoherence() const {
    const Index channelCount = std::ssize(labels_);
    Eigen::ArrayXXd magnitudeSum = Eigen::ArrayXXd::Zero(channelCount, channelCount);
    Eigen::ArrayXXd boundSum = magnitudeSum;
    for (const Eigen::MatrixXcd& crossSpectrum : crossSpectra_) {
        const Eigen::VectorXd amplitudes = crossSpectrum.diagonal().real().cwiseSqrt();
        magnitudeSum += crossSpectrum.array().abs();
        boundSum += (amplitudes * amplitudes.transpose()).array();
    }
    return (boundSum > 0).select(magnitudeSum / boundSum, 0);
}

} // namespace sunder
