#include "core/audio/resample.h"

#include "core/audio/sample_buffer.h"
#include "core/base/error.h"

#include <soxr.h>

#include <format>
#include <mutex>

namespace sunder {
namespace {

Matrix collectChannels(Index channelCount, const auto& processChannel) {
    Matrix result;
    for (Index channel = 0; channel < channelCount; ++channel) {
        const Signal output = processChannel(channel);
        result.resize(output.size(), channelCount); // equal for all channels
        result.col(channel) = output;
    }
    return result;
}

} // namespace

Resampler::Resampler(int fromHz, int toHz)
    : filter_(nullptr, &soxr_delete), ratio_(static_cast<double>(toHz) / fromHz) {
    if (fromHz == toHz) {
        return;
    }
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    soxr_error_t errorMessage = "a rate must be positive";
    if (fromHz > 0 && toHz > 0) {
        // soxr sets up shared tables and logging on creation.
        static std::mutex mutex;
        const std::scoped_lock lock(mutex);
        filter_.reset(soxr_create(fromHz, toHz, 1, &errorMessage, nullptr, &quality, nullptr));
    }
    if (!filter_) {
        throw Error(std::format("Audio cannot be resampled from {} to {} Hz: {}", fromHz, toHz, errorMessage));
    }
}

Signal Resampler::push(const Eigen::Ref<const Signal>& input) {
    return filter_ && input.size() > 0 ? processBlock(input.data(), input.size()) : Signal(input);
}

Signal Resampler::finish() {
    return filter_ ? processBlock(nullptr, 0) : Signal();
}

Signal Resampler::processBlock(const float* input, Index count) {
    Signal output(static_cast<Index>(static_cast<double>(count) * ratio_ + soxr_delay(filter_.get())) + 2);
    std::size_t outputLength = 0;
    // With a null `idone` argument, soxr_process consumes the whole input.
    if (const soxr_error_t errorMessage =
            soxr_process(filter_.get(), input, count, nullptr, output.data(), output.size(), &outputLength)) {
        throw Error(std::string("Resampling failed: ") + errorMessage);
    }
    output.conservativeResize(static_cast<Index>(outputLength));
    return output;
}

ChannelResampler::ChannelResampler(int fromHz, int toHz, int channelCount) {
    resamplers_.reserve(channelCount);
    for (int channel = 0; channel < channelCount; ++channel) {
        resamplers_.emplace_back(fromHz, toHz);
    }
}

Matrix ChannelResampler::push(const Eigen::Ref<const Matrix>& block) {
    return collectChannels(std::ssize(resamplers_),
                           [&](Index channel) { return resamplers_[channel].push(block.col(channel)); });
}

Matrix ChannelResampler::finish() {
    return collectChannels(std::ssize(resamplers_), [&](Index channel) { return resamplers_[channel].finish(); });
}

Signal resampleSignal(const Signal& signal, int fromHz, int toHz, const TaskContext& taskContext) {
    constexpr Index blockSamples = 1 << 16;
    Resampler resampler(fromHz, toHz);
    SampleBuffer output(1, signal.size() * toHz / fromHz + 1);
    for (Index first = 0; first < signal.size(); first += blockSamples) {
        taskContext.throwIfCancelled();
        output.append(resampler.push(signal.segment(first, std::min(blockSamples, signal.size() - first))));
    }
    output.append(resampler.finish());
    return output.take();
}

} // namespace sunder
