#include "core/metrics/intelligibility.h"

#include "core/base/error.h"

#include <kiss_fftr.h>
#include <soxr.h>

#include <algorithm>
#include <array>
#include <numbers>

namespace sunder {
namespace {

constexpr int stoiRateHz = 10000;
constexpr int frameSamples = 256;
constexpr int hopSamples = frameSamples / 2;
constexpr int fftSamples = 512;
constexpr int bandCount = 15;
constexpr int segmentFrames = 30;
constexpr float silenceEnergyRatio = 1e-4F; // 40 dB below the loudest frame

using Frame = Eigen::Array<float, frameSamples, 1>;
using Segment = Eigen::Array<double, segmentFrames, bandCount>;

const Frame& getHannWindow() {
    static const Frame hann =
        0.5F - 0.5F * (Frame::LinSpaced(1, frameSamples) * (2 * std::numbers::pi_v<float> / (frameSamples + 1))).cos();
    return hann;
}

/// Resamples `signal` to stoiRateHz and normalizes its peak to about 1, so that no input level overflows.
Signal resampleForStoi(const Signal& signal, int rateHz, const TaskContext& taskContext) {
    // These edges match the transition band of the reference implementation's 60 dB filter. For 8 kHz input, the
    // transition lies inside the highest band.
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    quality.passband_end = 0.925;
    quality.stopband_begin = 1.075;
    soxr_error_t error = nullptr;
    const std::unique_ptr<soxr, decltype(&soxr_delete)> resampler(
        soxr_create(rateHz, stoiRateHz, 1, &error, nullptr, &quality, nullptr), soxr_delete);

    constexpr Index chunkSamples = 16384;
    const double scale = 1.0 / signal.cwiseAbs().maxCoeff();
    Signal result = Signal::Zero((signal.size() * stoiRateHz + rateHz - 1) / rateHz);
    Index readCount = 0;
    Index writtenCount = 0;
    while (error == nullptr && writtenCount < result.size()) {
        taskContext.throwIfCancelled();
        // Zeros past the end flush the filter.
        const Index count = std::clamp<Index>(signal.size() - readCount, 0, chunkSamples);
        Signal chunk = Signal::Zero(count > 0 ? count : frameSamples);
        chunk.head(count) = (signal.segment(readCount, count).cast<double>() * scale).cast<float>();
        std::size_t outputCount = 0;
        error = soxr_process(resampler.get(), chunk.data(), chunk.size(), nullptr, result.data() + writtenCount,
                             result.size() - writtenCount, &outputCount);
        readCount += count;
        writtenCount += static_cast<Index>(outputCount);
    }
    if (error != nullptr) {
        throw Error(std::string("cannot resample for STOI: ") + error);
    }
    return result;
}

Frame extractWindowedFrame(const Signal& signal, Index first) {
    return signal.segment<frameSamples>(first).array() * getHannWindow();
}

std::vector<Index> findSpeechFrames(const Signal& speech) {
    std::vector<float> energies;
    for (Index first = 0; first < speech.size() - frameSamples; first += hopSamples) {
        energies.push_back(extractWindowedFrame(speech, first).square().sum());
    }
    std::vector<Index> frameOffsets;
    const float threshold = energies.empty() ? 0 : std::ranges::max(energies) * silenceEnergyRatio;
    for (Index frame = 0; frame < std::ssize(energies); ++frame) {
        if (energies[frame] > threshold) {
            frameOffsets.push_back(frame * hopSamples);
        }
    }
    return frameOffsets;
}

/// Returns the third-octave magnitudes (frames x bands) of the overlap-add of the frames that start at `frameOffsets`.
Eigen::MatrixXd computeBandEnvelopes(const Signal& signal, std::span<const Index> frameOffsets,
                                     const TaskContext& taskContext) {
    std::array<Index, bandCount + 1> edges{};
    for (int edge = 0; edge <= bandCount; ++edge) {
        edges[edge] = std::lround(150 * std::exp2((2 * edge - 1) / 6.0) * fftSamples / stoiRateHz);
    }
    const std::unique_ptr<kiss_fftr_state, decltype(&std::free)> plan(kiss_fftr_alloc(fftSamples, 0, nullptr, nullptr),
                                                                      std::free);
    Eigen::Array<float, fftSamples, 1> padded = Eigen::Array<float, fftSamples, 1>::Zero();
    Eigen::Vector<std::complex<float>, fftSamples / 2 + 1> spectrum;
    Eigen::MatrixXd envelopes(std::max<Index>(std::ssize(frameOffsets) - 1, 0), bandCount);
    for (Index frame = 0; frame < envelopes.rows(); ++frame) {
        taskContext.throwIfCancelled();
        Frame overlapAdded = extractWindowedFrame(signal, frameOffsets[frame]);
        if (frame > 0) {
            overlapAdded.head<hopSamples>() += extractWindowedFrame(signal, frameOffsets[frame - 1]).tail<hopSamples>();
        }
        overlapAdded.tail<hopSamples>() += extractWindowedFrame(signal, frameOffsets[frame + 1]).head<hopSamples>();
        padded.head<frameSamples>() = overlapAdded * getHannWindow();
        kiss_fftr(plan.get(), padded.data(), reinterpret_cast<kiss_fft_cpx*>(spectrum.data()));
        for (int band = 0; band < bandCount; ++band) {
            envelopes(frame, band) = spectrum.segment(edges[band], edges[band + 1] - edges[band]).norm();
        }
    }
    return envelopes;
}

/// Avoids 0 / 0, so that a constant envelope is normalized to zero.
constexpr double normEpsilon = 1e-15;

Segment standardizeOverTime(Segment segment) {
    for (auto band : segment.colwise()) {
        band -= band.mean();
        band *= 1 / (band.matrix().norm() + normEpsilon);
    }
    return segment;
}

Segment standardizeOverBands(Segment segment) {
    segment.colwise() -= segment.rowwise().mean().eval();
    segment.colwise() *= (segment.square().rowwise().sum().sqrt() + normEpsilon).inverse().eval();
    return segment;
}

/// Scales `estimate` to the level of `speech` in each band, and clips its distortion at 15 dB above the speech.
Segment scaleAndClip(Segment estimate, const Segment& speech) {
    const double ceiling = 1 + std::pow(10.0, 15.0 / 20);
    for (int band = 0; band < bandCount; ++band) {
        const double gain = speech.col(band).matrix().norm() / (estimate.col(band).matrix().norm() + normEpsilon);
        estimate.col(band) = (estimate.col(band) * gain).min(speech.col(band) * ceiling);
    }
    return estimate;
}

} // namespace

Intelligibility::Intelligibility(const Signal& speech, int rateHz, const TaskContext& taskContext) : rateHz_(rateHz) {
    const Signal signal = resampleForStoi(speech, rateHz, taskContext);
    speechFrames_ = findSpeechFrames(signal);
    envelopes_ = computeBandEnvelopes(signal, speechFrames_, taskContext);
}

Intelligibility::Result Intelligibility::score(const Signal& estimate, const TaskContext& taskContext) const {
    const Index segments = envelopes_.rows() - segmentFrames + 1;
    if (segments < 1) {
        const Score undefinedScore =
            std::unexpected("the reference holds too little speech: 0.4 s is needed, pauses apart");
        return {undefinedScore, undefinedScore};
    }
    const Eigen::MatrixXd envelopes =
        computeBandEnvelopes(resampleForStoi(estimate, rateHz_, taskContext), speechFrames_, taskContext);
    double stoi = 0;
    double estoi = 0;
    for (Index first = 0; first < segments; ++first) {
        taskContext.throwIfCancelled();
        const Segment x = envelopes_.middleRows<segmentFrames>(first);
        const Segment y = envelopes.middleRows<segmentFrames>(first);
        const Segment standardX = standardizeOverTime(x);
        stoi += (standardX * standardizeOverTime(scaleAndClip(y, x))).sum();
        estoi += (standardizeOverBands(standardX) * standardizeOverBands(standardizeOverTime(y))).sum();
    }
    return {stoi / static_cast<double>(segments * bandCount), estoi / static_cast<double>(segments * segmentFrames)};
}

} // namespace sunder
