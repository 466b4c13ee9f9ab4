#pragma once

#include "core/audio/decoder.h"

struct SwrContext;

namespace sunder {

/// Converts samples to interleaved floats of another rate and channel layout, with libswresample.
class FormatConverter {
public:
    /// `sampleFormat` is the input's AVSampleFormat. Throws an Error that names `file` if there is no such conversion.
    FormatConverter(const std::filesystem::path& file, const StreamFormat& input, int sampleFormat,
                    const StreamFormat& output);

    /// For interleaved float input.
    FormatConverter(const std::filesystem::path& file, const StreamFormat& input, const StreamFormat& output);

    /// Converts `length` samples of each channel. A change of rate delays some until flush().
    std::vector<float> convert(const std::uint8_t** planes, int length);

    std::vector<float> flush() { return convert(nullptr, 0); }

private:
    std::unique_ptr<SwrContext, void (*)(SwrContext*)> context_;
    int outputChannelCount_;
};

} // namespace sunder
