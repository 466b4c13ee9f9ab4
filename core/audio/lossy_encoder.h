#pragma once

#include "core/audio/byte_sink.h"
#include "core/audio/ffmpeg_api.h"
#include "core/audio/resample.h"
#include "core/audio/writer.h"
#include "core/separation/sample_queue.h"

namespace sunder {

struct LossyCodec;

/// Encodes M4A, MP3 or Opus with FFmpeg. The file declares the encoder's delay and padding, so it decodes gaplessly.
class LossyEncoder {
public:
    /// `sink` must outlive it, and must be seekable except for Opus. Throws an Error that names `file` if the codec
    /// does not support the channel count, or if FFmpeg lacks the encoder.
    LossyEncoder(std::filesystem::path file, const AudioEncoding& encoding, ByteSink& sink);

    /// `block` has a column for each channel, with magnitudes up to 1. Throws Error.
    void write(const Eigen::Ref<const Matrix>& block);

    /// Encodes the last frame and completes the container. Throws Error.
    void finish();

private:
    void openCodec(const LossyCodec& description, const AudioEncoding& encoding);
    void openContainer(const LossyCodec& description, const Tags& tags, ByteSink& sink);
    void encodeQueuedSamples(Index minFrameLength);
    void sendFrame(const AVFrame* frame);
    void accumulatePadding();
    void throwIfFailed(int status) const;
    static void freeContainer(AVFormatContext** container);

    std::filesystem::path file_;
    AvPointer<AVIOContext> byteStream_{nullptr, {freeAvioContext}};
    AvPointer<AVFormatContext> container_{nullptr, {freeContainer}};
    AvPointer<AVCodecContext> codec_{nullptr, {AV(avcodec_free_context)}};
    AvPointer<AVPacket> packet_{requireAllocated(AV(av_packet_alloc)()), {AV(av_packet_free)}};
    std::optional<ChannelResampler> resampler_;
    SampleQueue queue_;               ///< at the codec's rate
    std::uint32_t paddingLength_ = 0; ///< the samples after the input's end in the packets that were written
};

} // namespace sunder
