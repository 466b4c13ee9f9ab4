#include "core/audio/format_converter.h"

#include "core/audio/ffmpeg_api.h"
#include "core/base/error.h"

#include <format>

namespace sunder {
namespace {

AVChannelLayout makeLayout(const StreamFormat& format) {
    AVChannelLayout layout{};
    if (format.channelMask != 0 && format.channelCount > 2) {
        AV(av_channel_layout_from_mask)(&layout, format.channelMask);
    } else {
        AV(av_channel_layout_default)(&layout, format.channelCount);
    }
    return layout;
}

} // namespace

FormatConverter::FormatConverter(const std::filesystem::path& file, const StreamFormat& input, int sampleFormat,
                                 const StreamFormat& output)
    : context_(nullptr, [](SwrContext* context) { AV(swr_free)(&context); }), outputChannelCount_(output.channelCount) {
    disableFfmpegLogging();
    AVChannelLayout outputLayout = makeLayout(output);
    AVChannelLayout inputLayout = input.channelCount == output.channelCount ? outputLayout : makeLayout(input);
    SwrContext* context = nullptr;
    AV(swr_alloc_set_opts2)(&context, &outputLayout, AV_SAMPLE_FMT_FLT, output.rateHz, &inputLayout,
                            static_cast<AVSampleFormat>(sampleFormat), input.rateHz, 0, nullptr);
    context_.reset(context);
    if (context != nullptr) {
        // A downmix must not exceed full scale, and mono keeps its level in both channels of stereo.
        AV(av_opt_set_double)(context, "rematrix_maxval", 1, 0);
        if (input.channelCount == 1 && output.channelCount == 2) {
            AV(av_opt_set_double)(context, "rematrix_volume", M_SQRT2, 0);
        }
    }
    if (context == nullptr || AV(swr_init)(context) < 0) {
        throw Error(file, std::format("has a part with {} channels at {} Hz, which cannot be converted to {} at {} Hz",
                                      input.channelCount, input.rateHz, output.channelCount, output.rateHz));
    }
}

FormatConverter::FormatConverter(const std::filesystem::path& file, const StreamFormat& input,
                                 const StreamFormat& output)
    : FormatConverter(file, input, AV_SAMPLE_FMT_FLT, output) {}

std::vector<float> FormatConverter::convert(const std::uint8_t** planes, int length) {
    const int capacity = std::max(1, AV(swr_get_out_samples)(context_.get(), length));
    std::vector<float> samples(static_cast<std::size_t>(capacity) * outputChannelCount_);
    auto* output = reinterpret_cast<std::uint8_t*>(samples.data());
    const int count = AV(swr_convert)(context_.get(), &output, capacity, planes, length);
    samples.resize(static_cast<std::size_t>(std::max(0, count)) * outputChannelCount_);
    return samples;
}

} // namespace sunder
