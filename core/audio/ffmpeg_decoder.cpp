#include "core/audio/ffmpeg_demuxer.h"
#include "core/audio/format_converter.h"
#include "core/audio/limits.h"
#include "core/audio/timeline.h"

#include <algorithm>
#include <utility>

namespace sunder {
namespace {

/// Estimates how many frames damage has destroyed in a stream without timestamps, from the bytes that they occupied.
/// It is exact at a constant bit rate.
class LostFrameCounter {
public:
    void addPacket(const AVPacket& packet) {
        pendingBytes_ += packet.size;
        const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
        hasTag_ = hasTag_ || bytes.starts_with("ID3") || bytes.starts_with("TAG") || bytes.starts_with("APETAGEX");
    }

    /// Call it for each decoded frame. Returns the count of frames that are missing before it.
    Index countLostFrames(bool hasDecodingError) {
        // No frame is larger, but some decoders skip zeros without an error.
        constexpr std::int64_t maxFrameBytes = 1 << 13;
        const std::int64_t byteCount = std::exchange(pendingBytes_, 0);
        const double frameCount =
            static_cast<double>(byteCount * intactFrameCount_) / static_cast<double>(intactBytes_);
        if (std::exchange(hasTag_, false)) {
            return 0;
        }
        if (hasDecodingError || (byteCount > maxFrameBytes && frameCount > 4)) {
            return std::max<Index>(0, std::llround(frameCount) - 1);
        }
        intactBytes_ += byteCount;
        ++intactFrameCount_;
        return 0;
    }

private:
    std::int64_t pendingBytes_ = 0;
    std::int64_t intactBytes_ = 1; ///< never 0, since it is a divisor
    std::int64_t intactFrameCount_ = 0;
    bool hasTag_ = false;
};

class FfmpegDecoder final : public Decoder {
public:
    explicit FfmpegDecoder(const InputRange& range) : demuxer_(range) {}

    bool open(int requestedTrack) {
        if (!demuxer_.open(requestedTrack) || !openCodec() || !decodeFrame()) {
            return false;
        }
        // The first frame is more reliable than the header, for instance for HE-AAC.
        format = getFrameFormat();
        tags = demuxer_.readTags();
        tracks = demuxer_.listTracks();
        trackNumber = demuxer_.getTrackNumber();
        // In other formats libavformat counts the timestamps itself, and miscounts when the rate changes.
        hasTimestamps_ = demuxer_.isFormat("asf,avi,flv,matroska,mov,mpeg,mpegts,mxf,ogg");
        isBareStream_ = demuxer_.isFormat("aac,ac3,dts,eac3,loas,mp3");
        if (format.rateHz >= audioLimits::minRateHz && format.channelCount <= audioLimits::maxChannels) {
            createTimeline();
            pushFrame();
        }
        return true;
    }

    std::optional<DecodedBlock> decodeBlock() override {
        while (!hasEnded_ && timeline_->needsInput()) {
            if (decodeFrame()) {
                pushFrame();
                continue;
            }
            hasEnded_ = true;
            timeline_->finish();
            // The declared length may count the encoder's padding.
            const double toleranceSeconds = std::max(0.1, 2400.0 / format.rateHz);
            isTruncated = isTruncated || demuxer_.hasFailed() ||
                          timeline_->getEndSeconds() + toleranceSeconds < declaredEndSeconds_;
        }
        return timeline_->pop();
    }

    /// Only MP3 skips packets. AAC, AC-3 and Opus carry state, such as a noise generator's, from the first packet on.
    Index seekAtOrBefore(Index position) override {
        constexpr Index warmUpFrameCount = 256; // refills the bit reservoir at the lowest bit rate
        constexpr Index minFrameCount = 4;      // covers the encoder delay
        Index skippedLength = 0;
        if (!demuxer_.isFormat("mp3") || position < 2 * warmUpFrameCount * maxMp3FrameLength) {
            return 0;
        }
        for (Index i = 0; i < minFrameCount && decodeFrame(); ++i) {
            pushFrame();
        }
        const Index frameLength = frame_->nb_samples;
        const std::int64_t frameDuration = packet_->duration;
        if (frameLength == 0 || frame_->sample_rate != format.rateHz) {
            return 0;
        }
        while (const auto block = timeline_->pop()) {
            skippedLength += block->gapLength + block->getLength();
        }
        const Index decodedLength = skippedLength;
        // An irregular packet ends the skipping, and is then processed as in a sequential decode.
        while (skippedLength + warmUpFrameCount * frameLength < position && demuxer_.readPacket(*packet_)) {
            hasPendingPacket_ = packet_->duration != frameDuration || packet_->side_data_elems > 0 ||
                                packet_->size > maxMp3FrameBytes || packet_->size == 0 || packet_->data[0] != 0xFF;
            if (hasPendingPacket_) {
                break;
            }
            lostFrames_.addPacket(*packet_);
            lostFrames_.countLostFrames(false);
            skippedLength += frameLength;
        }
        declaredEndSeconds_ -= static_cast<double>(skippedLength - decodedLength) / format.rateHz;
        return skippedLength;
    }

    std::optional<std::int64_t> findNextStream() override {
        return nextStreamOffset ? nextStreamOffset : demuxer_.getRange().findNextStream();
    }

private:
    bool openCodec() {
        const AVStream& stream = demuxer_.getStream();
        const AVCodec* codec = AV(avcodec_find_decoder)(stream.codecpar->codec_id);
        codec_.reset(requireAllocated(AV(avcodec_alloc_context3)(codec)));
        codec_->pkt_timebase = stream.time_base;
        // Other codecs' checksums are optional, and some encoders write wrong ones.
        constexpr std::array checkedCodecs{AV_CODEC_ID_FLAC, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3, AV_CODEC_ID_WAVPACK,
                                           AV_CODEC_ID_TTA};
        if (std::ranges::contains(checkedCodecs, codec->id)) {
            codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
        }
        return AV(avcodec_parameters_to_context)(codec_.get(), stream.codecpar) >= 0 &&
               AV(avcodec_open2)(codec_.get(), codec, nullptr) >= 0;
    }

    [[nodiscard]] double convertToSeconds(std::int64_t timestamp) const {
        return static_cast<double>(timestamp) * av_q2d(demuxer_.getStream().time_base);
    }

    void createTimeline() {
        const AVFormatContext& container = demuxer_.getContainer();
        const AVStream& stream = demuxer_.getStream();
        const double firstSeconds = hasTimestamps_ && frame_->pts != AV_NOPTS_VALUE ? convertToSeconds(frame_->pts) : 0;
        const bool mayResetClock = (container.iformat->flags & AVFMT_TS_DISCONT) != 0;
        Timeline::Options options{.originSeconds = firstSeconds,
                                  .resolutionSeconds = convertToSeconds(1),
                                  .maxGapSeconds = mayResetClock ? 60 : 3600.0 * audioLimits::maxHours};
        if (const auto start = demuxer_.findOtherStreamsStart();
            start && firstSeconds - *start < options.maxGapSeconds) {
            options.originSeconds = std::min(*start, firstSeconds);
        }
        const bool isDeclared = container.duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
        const double streamStart =
            hasTimestamps_ && stream.start_time != AV_NOPTS_VALUE ? convertToSeconds(stream.start_time) : 0;
        double endSeconds = 0;
        if (stream.duration > 0) {
            endSeconds = streamStart + convertToSeconds(stream.duration);
            // Some demuxers count the duration from 0, and others from the stream's start.
            declaredEndSeconds_ = isDeclared ? std::min(endSeconds, convertToSeconds(stream.duration)) : 0;
            if (demuxer_.isFormat("mov")) {
                options.endSeconds = endSeconds;
            }
        } else if (container.duration > 0) {
            endSeconds = static_cast<double>(container.duration) / AV_TIME_BASE;
            declaredEndSeconds_ = isDeclared && container.nb_streams == 1 ? endSeconds : 0;
        }
        if (const double length = (endSeconds - options.originSeconds) * format.rateHz; endSeconds > 0 && length > 0) {
            expectedLength = std::llround(std::min(length, 1e18));
        }
        timeline_.emplace(options);
    }

    /// Fills frame_, or returns false at the end.
    bool decodeFrame() {
        while (true) {
            const int status = AV(avcodec_receive_frame)(codec_.get(), frame_.get());
            if (status >= 0 && frame_->nb_samples > 0 && frame_->sample_rate > 0 && frame_->ch_layout.nb_channels > 0) {
                return true;
            }
            if (status == AVERROR_EOF) {
                return false;
            }
            if (status != AVERROR(EAGAIN)) {
                hasDamage_ = hasDamage_ || status < 0;
                if (++receiveErrorCount_ < maxReceiveErrors) {
                    continue; // the rest of the packet may be intact
                }
                AV(avcodec_flush_buffers)(codec_.get());
            }
            receiveErrorCount_ = 0;
            const bool hasPacket = std::exchange(hasPendingPacket_, false) || demuxer_.readPacket(*packet_);
            lostFrames_.addPacket(*packet_);
            if (AV(avcodec_send_packet)(codec_.get(), hasPacket ? packet_.get() : nullptr) < 0) {
                if (!hasPacket) {
                    return false;
                }
                hasDamage_ = true;
            }
        }
    }

    [[nodiscard]] StreamFormat getFrameFormat() const {
        const AVChannelLayout& layout = frame_->ch_layout;
        return {frame_->sample_rate, layout.nb_channels,
                layout.order == AV_CHANNEL_ORDER_NATIVE ? validateChannelMask(layout.u.mask, layout.nb_channels) : 0};
    }

    /// Damage is reported only when a frame follows it, because tags at a file's end also fail to decode.
    void pushFrame() {
        DecodedBlock block{getFrameFormat(),
                           std::exchange(hasDamage_, false) ? Discontinuity::Damage : Discontinuity::None};
        if (const std::pair input{block.format, frame_->format}; input != converterInput_) {
            converter_.emplace(demuxer_.getRange().getInput().getName(), block.format, frame_->format, block.format);
            converterInput_ = input;
        }
        block.samples =
            converter_->convert(const_cast<const std::uint8_t**>(frame_->extended_data), frame_->nb_samples);
        double countedSeconds = timeline_->getEndSeconds();
        if (const Index lostCount = lostFrames_.countLostFrames(block.discontinuity == Discontinuity::Damage);
            lostCount > 0 && isBareStream_) {
            countedSeconds += static_cast<double>(lostCount * frame_->nb_samples) / frame_->sample_rate;
            block.discontinuity = Discontinuity::Damage;
        }
        if (!block.samples.empty()) {
            timeline_->push(std::move(block), hasTimestamps_ && frame_->pts != AV_NOPTS_VALUE
                                                  ? convertToSeconds(frame_->pts)
                                                  : countedSeconds);
        }
    }

    static constexpr int maxReceiveErrors = 100;
    static constexpr Index maxMp3FrameLength = 1152;
    static constexpr int maxMp3FrameBytes = 1729;

    FfmpegDemuxer demuxer_;
    AvPointer<AVCodecContext> codec_{nullptr, {AV(avcodec_free_context)}};
    AvPointer<AVPacket> packet_{requireAllocated(AV(av_packet_alloc)()), {AV(av_packet_free)}};
    AvPointer<AVFrame> frame_{requireAllocated(AV(av_frame_alloc)()), {AV(av_frame_free)}};
    std::optional<FormatConverter> converter_;
    std::pair<StreamFormat, int> converterInput_;
    std::optional<Timeline> timeline_;
    double declaredEndSeconds_ = 0;
    LostFrameCounter lostFrames_;
    int receiveErrorCount_ = 0;
    bool hasTimestamps_ = false;
    bool isBareStream_ = false; ///< frames without a container
    bool hasDamage_ = false;
    bool hasPendingPacket_ = false; ///< packet_ has been read, but not decoded
    bool hasEnded_ = false;
};

} // namespace

std::unique_ptr<Decoder> openFfmpegDecoder(const InputRange& range, int trackNumber) {
    auto decoder = std::make_unique<FfmpegDecoder>(range);
    return decoder->open(trackNumber) ? std::move(decoder) : nullptr;
}

} // namespace sunder
