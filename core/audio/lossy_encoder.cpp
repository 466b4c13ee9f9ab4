#include "core/audio/lossy_encoder.h"

#include "core/base/error.h"

#include <boost/endian/conversion.hpp>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <format>

namespace sunder {

struct LossyCodec {
    AudioFormat format;
    const char* name;
    const char* encoderName;
    const char* muxerName;
    int maxChannelCount;
    int maxChannelBitRate;    ///< bits per second for each channel
    std::vector<int> ratesHz; ///< ascending
};

namespace {

const LossyCodec& getLossyCodec(AudioFormat format) {
    static const std::vector<LossyCodec> codecs{
        {AudioFormat::M4a,
         "M4A",
         "aac",
         "ipod",
         8,
         96000,
         {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 64000, 88200, 96000}},
        {AudioFormat::Mp3,
         "MP3",
         "libmp3lame",
         "mp3",
         2,
         96000,
         {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000}},
        {AudioFormat::Opus, "Opus", "libopus", "opus", 254, 64000, {8000, 12000, 16000, 24000, 48000}}};
    return *std::ranges::find(codecs, format, &LossyCodec::format);
}

/// Whether the channels have the layout that AAC and Opus define for their count, with side or back surround speakers.
bool hasStandardLayout(const AudioEncoding& encoding) {
    const std::uint32_t mask = encoding.metadata.channelMask;
    return encoding.channelCount <= 2 || mask == AV_CH_LAYOUT_5POINT0 || mask == AV_CH_LAYOUT_5POINT1 ||
           (mask != 0 && mask == getDefaultChannelMask(encoding.channelCount));
}

AVChannelLayout selectChannelLayout(const AudioEncoding& encoding) {
    // AAC needs a layout. These, for 3 to 8 channels, have no LFE channel, which the encoder would low-pass filter.
    constexpr auto fullBandMasks =
        std::to_array<std::uint64_t>({AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_4POINT0, AV_CH_LAYOUT_5POINT0_BACK,
                                      AV_CH_LAYOUT_6POINT0, AV_CH_LAYOUT_7POINT0, AV_CH_LAYOUT_OCTAGONAL});
    AVChannelLayout layout{};
    layout.nb_channels = encoding.channelCount;
    layout.order = AV_CHANNEL_ORDER_NATIVE;
    if (hasStandardLayout(encoding)) {
        layout.u.mask = getDefaultChannelMask(encoding.channelCount);
    } else if (encoding.format == AudioFormat::M4a) {
        layout.u.mask = fullBandMasks.at(encoding.channelCount - 3);
    } else {
        layout.order = AV_CHANNEL_ORDER_UNSPEC;
    }
    return layout;
}

} // namespace

LossyEncoder::LossyEncoder(std::filesystem::path file, const AudioEncoding& encoding, ByteSink& sink)
    : file_(std::move(file)), queue_(encoding.channelCount) {
    const LossyCodec& description = getLossyCodec(encoding.format);
    if (encoding.channelCount > description.maxChannelCount) {
        throw Error(file_, std::format("cannot be {}, which supports at most {} channels, not {}; use Opus or WAV",
                                       description.name, description.maxChannelCount, encoding.channelCount));
    }
    disableFfmpegLogging();
    openCodec(description, encoding);
    resampler_.emplace(encoding.rateHz, codec_->sample_rate, encoding.channelCount);
    openContainer(description, encoding.metadata.tags, sink);
}

void LossyEncoder::openCodec(const LossyCodec& description, const AudioEncoding& encoding) {
    const AVCodec* encoder = AV(avcodec_find_encoder_by_name)(description.encoderName);
    if (encoder == nullptr) {
        throw Error(file_, std::format("cannot be written, because the installed FFmpeg lacks the encoder {}",
                                       description.encoderName));
    }
    codec_.reset(requireAllocated(AV(avcodec_alloc_context3)(encoder)));
    const auto rate = std::ranges::lower_bound(description.ratesHz, encoding.rateHz);
    const int rateHz = rate != description.ratesHz.end() ? *rate : description.ratesHz.back();
    constexpr int maxBitsPerSample = 3;
    const bool isOpus = encoding.format == AudioFormat::Opus;
    codec_->sample_rate = rateHz;
    codec_->time_base = {1, rateHz};
    codec_->sample_fmt = isOpus ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    codec_->ch_layout = selectChannelLayout(encoding);
    codec_->bit_rate =
        std::int64_t{encoding.channelCount} * std::min(maxBitsPerSample * rateHz, description.maxChannelBitRate);
    codec_->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_GLOBAL_HEADER;
    if (isOpus && encoding.channelCount > 2) {
        // RFC 7845, section 5.1.1: family 1 is surround sound, and 255 is discrete channels.
        throwIfFailed(
            AV(av_opt_set_int)(codec_->priv_data, "mapping_family", hasStandardLayout(encoding) ? 1 : 255, 0));
    }
    throwIfFailed(AV(avcodec_open2)(codec_.get(), encoder, nullptr));
}

void LossyEncoder::openContainer(const LossyCodec& description, const Tags& tags, ByteSink& sink) {
    // `bytes` is const only in later FFmpeg releases. The sink stores the error code.
    const auto writeBytes = [](void* opaque, auto* bytes, int count) -> int {
        return static_cast<int>(ByteSink::callbacks()->write(bytes, count, opaque));
    };
    const auto seekBytes = [](void* opaque, std::int64_t offset, int whence) -> std::int64_t {
        return whence == AVSEEK_SIZE ? static_cast<ByteSink*>(opaque)->size()
                                     : ByteSink::callbacks()->seek(offset, whence, opaque);
    };
    constexpr int bufferBytes = 1 << 15;
    auto* buffer = static_cast<std::uint8_t*>(requireAllocated(AV(av_malloc)(bufferBytes)));
    byteStream_.reset(
        requireAllocated(AV(avio_alloc_context)(buffer, bufferBytes, 1, &sink, nullptr, writeBytes, seekBytes)));

    AVFormatContext* container = nullptr;
    throwIfFailed(AV(avformat_alloc_output_context2)(&container, nullptr, description.muxerName, ""));
    container_.reset(container);
    container->pb = byteStream_.get();
    container->flags |= AVFMT_FLAG_BITEXACT; // no random serial number
    AVStream* stream = requireAllocated(AV(avformat_new_stream)(container, nullptr));
    stream->time_base = codec_->time_base;
    throwIfFailed(AV(avcodec_parameters_from_context)(stream->codecpar, codec_.get()));
    for (const auto& [ffmpegKey, key] : ffmpegTagKeys) {
        // The limit keeps all tags in one Ogg page, for AudioWriter::overwriteCommentStart.
        constexpr std::size_t maxTagBytes = 1500;
        const std::string value = replaceInvalidUtf8(findTag(tags, key).substr(0, maxTagBytes));
        // Ogg's DESCRIPTION holds FFmpeg's comment, and the time reference counts samples at the input's rate.
        if (const std::string_view name = key; !value.empty() && name != "DESCRIPTION" && name != timeReferenceTag) {
            throwIfFailed(AV(av_dict_set)(&container->metadata, ffmpegKey, value.c_str(), 0));
        }
    }
    if (description.format == AudioFormat::M4a) {
        // The default would round the duration in the edit list to milliseconds.
        throwIfFailed(AV(av_opt_set_int)(container->priv_data, "movie_timescale", codec_->sample_rate, 0));
    }
    throwIfFailed(AV(avformat_write_header)(container, nullptr));
}

void LossyEncoder::write(const Eigen::Ref<const Matrix>& block) {
    queue_.append(resampler_->push(block));
    encodeQueuedSamples(codec_->frame_size);
}

void LossyEncoder::finish() {
    queue_.append(resampler_->finish());
    encodeQueuedSamples(1);
    sendFrame(nullptr);
    throwIfFailed(AV(av_write_trailer)(container_.get()));
    AV(avio_flush)(byteStream_.get());
}

void LossyEncoder::encodeQueuedSamples(Index minFrameLength) {
    while (queue_.end() - queue_.begin() >= minFrameLength) {
        const Index end = std::min(queue_.begin() + codec_->frame_size, queue_.end());
        const auto samples = queue_.getRange(queue_.begin(), end);
        const AvPointer<AVFrame> frame(requireAllocated(AV(av_frame_alloc)()), {AV(av_frame_free)});
        frame->format = codec_->sample_fmt;
        frame->sample_rate = codec_->sample_rate;
        frame->nb_samples = static_cast<int>(samples.rows());
        frame->pts = queue_.begin();
        throwIfFailed(AV(av_channel_layout_copy)(&frame->ch_layout, &codec_->ch_layout));
        throwIfFailed(AV(av_frame_get_buffer)(frame.get(), 0));
        const auto getPlane = [&](Index index) { return reinterpret_cast<float*>(frame->extended_data[index]); };
        if (codec_->sample_fmt == AV_SAMPLE_FMT_FLT) {
            Eigen::Map<Matrix>(getPlane(0), samples.cols(), samples.rows()) = samples.transpose();
        } else {
            for (Index channel = 0; channel < samples.cols(); ++channel) {
                Eigen::Map<Signal>(getPlane(channel), samples.rows()) = samples.col(channel);
            }
        }
        queue_.dropBefore(end);
        sendFrame(frame.get());
    }
}

/// A null `frame` flushes the encoder.
void LossyEncoder::sendFrame(const AVFrame* frame) {
    throwIfFailed(AV(avcodec_send_frame)(codec_.get(), frame));
    while (true) {
        const int status = AV(avcodec_receive_packet)(codec_.get(), packet_.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) {
            return;
        }
        throwIfFailed(status);
        accumulatePadding();
        AV(av_packet_rescale_ts)(packet_.get(), codec_->time_base, container_->streams[0]->time_base);
        throwIfFailed(AV(av_interleaved_write_frame)(container_.get(), packet_.get()));
    }
}

/// LAME's padding can span two packets, but the MP3 muxer declares only that of the last. So each packet gets the
/// total.
void LossyEncoder::accumulatePadding() {
    constexpr std::size_t paddingOffset = 4;
    std::size_t byteCount = 0;
    std::uint8_t* sideData = AV(av_packet_get_side_data)(packet_.get(), AV_PKT_DATA_SKIP_SAMPLES, &byteCount);
    if (codec_->codec_id == AV_CODEC_ID_MP3 && byteCount >= paddingOffset + sizeof(paddingLength_)) {
        paddingLength_ += boost::endian::load_little_u32(sideData + paddingOffset);
        boost::endian::store_little_u32(sideData + paddingOffset, paddingLength_);
    }
}

void LossyEncoder::throwIfFailed(int status) const {
    if (status < 0) {
        std::array<char, AV_ERROR_MAX_STRING_SIZE> message{};
        AV(av_strerror)(status, message.data(), message.size());
        throw Error(file_, std::format("cannot be written ({})", message.data()));
    }
}

void LossyEncoder::freeContainer(AVFormatContext** container) {
    AV(avformat_free_context)(*container);
}

} // namespace sunder
