#include "core/audio/decoder.h"

#include <FLAC/stream_decoder.h>

#include <cmath>
#include <cstdlib>
#include <utility>

namespace sunder {
namespace {

/// Each FLAC frame has a checksum and its own sample number, so a damaged one becomes silence of the right length.
class FlacDecoder final : public Decoder {
public:
    explicit FlacDecoder(InputRange range) : range_(std::move(range)) {}

    bool open() {
        if (!decoder_) {
            throw std::bad_alloc();
        }
        FLAC__stream_decoder_set_metadata_respond(decoder_.get(), FLAC__METADATA_TYPE_VORBIS_COMMENT);
        const bool hasMetadata =
            FLAC__stream_decoder_init_stream(decoder_.get(), readBytes, seekBytes, tellPosition, getStreamLength,
                                             isAtEnd, storeFrame, storeMetadata, storeError,
                                             this) == FLAC__STREAM_DECODER_INIT_STATUS_OK &&
            FLAC__stream_decoder_process_until_end_of_metadata(decoder_.get()) != 0;
        if (!hasMetadata || format.channelCount == 0) {
            return false;
        }
        const std::string maskText = findTag(tags, channelMaskTag);
        tags.erase(channelMaskTag);
        format.channelMask =
            maskText.empty() ? getDefaultChannelMask(format.channelCount)
                             : validateChannelMask(std::strtoull(maskText.c_str(), nullptr, 16), format.channelCount);
        firstFramePosition_ = frameEndPosition_ = getDecodePosition();
        return true;
    }

    std::optional<DecodedBlock> decodeBlock() override {
        if (hasEnded_) {
            return std::nullopt;
        }
        range_.discardBefore(frameEndPosition_);
        if (!decodeFrame()) {
            // Damage can make a frame appear to run to the end of the input, past intact frames.
            restartAt(frameEndPosition_ + 1);
            if (!decodeFrame()) {
                return finishStream();
            }
            hasError_ = true;
        }
        frameEndPosition_ = getDecodePosition();
        DecodedBlock block = *std::exchange(frame_, std::nullopt);
        // A stream that was cut from a longer one starts at any number.
        const bool startsAtZero = hasError_ && frameNumber_ <= maxLeadingGapSeconds * format.rateHz;
        const Index expectedNumber = nextNumber_.value_or(startsAtZero ? 0 : frameNumber_);
        block.gapLength = std::max<Index>(0, frameNumber_ - expectedNumber);
        if (std::exchange(hasError_, false) || block.gapLength > 0) {
            block.discontinuity = Discontinuity::Damage;
        }
        hasChecksumError_ = false;
        nextNumber_ = frameNumber_ + block.getLength();
        return block;
    }

    /// libFLAC's own seek fails near damage, and can select the wrong part if the frame numbers restart. This samples
    /// one frame in each stride, and stops at the first whose number is out of sequence.
    Index seekAtOrBefore(Index position) override {
        constexpr std::int64_t strideBytes = 1 << 18;
        if (!decodeFrame() || hasError_) {
            restartAt(firstFramePosition_);
            return 0;
        }
        const Index firstNumber = frameNumber_;
        for (std::int64_t offset = firstFramePosition_ + strideBytes;; offset += strideBytes) {
            restartAt(offset);
            if (!decodeFrame() || frameNumber_ <= nextNumber_.value_or(firstNumber) ||
                frameNumber_ + frame_->getLength() - firstNumber > position) {
                break;
            }
            nextNumber_ = frameNumber_ + frame_->getLength();
            frameEndPosition_ = getDecodePosition();
            offset = std::max(offset, frameEndPosition_ - strideBytes / 2);
        }
        restartAt(frameEndPosition_);
        return nextNumber_.value_or(firstNumber) - firstNumber;
    }

    std::optional<std::int64_t> findNextStream() override { return range_.findNextStream(); }

private:
    /// Fills frame_ with the next intact frame, or returns false at the end.
    bool decodeFrame() {
        const std::int64_t startPosition = getDecodePosition();
        if (processUntilFrame() > 1) {
            // libFLAC 1.4.2 delivers silence for missing frames, and in doing so erases the intact frame after them.
            // A second pass finds no jump in the frame numbers.
            restartAt(startPosition);
            processUntilFrame();
            hasError_ = true;
        }
        return frame_.has_value();
    }

    /// Returns how many frames libFLAC delivered. frame_ holds the last.
    int processUntilFrame() {
        frame_.reset();
        deliveredFrameCount_ = 0;
        while (!frame_ && FLAC__stream_decoder_process_single(decoder_.get()) != 0 &&
               FLAC__stream_decoder_get_state(decoder_.get()) < FLAC__STREAM_DECODER_END_OF_STREAM) {
        }
        if (callbackFailure_) {
            std::rethrow_exception(callbackFailure_);
        }
        return deliveredFrameCount_;
    }

    void restartAt(std::int64_t position) {
        FLAC__stream_decoder_flush(decoder_.get());
        range_.seek(position);
        hasError_ = false;
    }

    [[nodiscard]] std::int64_t getDecodePosition() const {
        FLAC__uint64 position = range_.getPosition();
        FLAC__stream_decoder_get_decode_position(decoder_.get(), &position);
        return static_cast<std::int64_t>(position);
    }

    /// Returns the silence for a damaged last frame, if there is one.
    std::optional<DecodedBlock> finishStream() {
        hasEnded_ = true;
        const Index missingLength = expectedLength.value_or(0) - nextNumber_.value_or(0);
        // Damage can also make the last frame overrun the input. It is usually the smallest, so a truncated one is
        // smaller.
        const bool isLastFramePresent =
            hasChecksumError_ ||
            (minFrameBytes_ > 0 && !range_.peek(frameEndPosition_ + minFrameBytes_ - 1, 1).empty());
        if (isLastFramePresent && missingLength > 0 && missingLength <= maxFrameLength_) {
            return DecodedBlock{format, Discontinuity::Damage, missingLength};
        }
        // Bytes after the last frame are a tag, unless they start with a frame's sync code.
        isTruncated = missingLength > 0 || range_.peek(frameEndPosition_, 1) == "\xff";
        return std::nullopt;
    }

    /// Stores any exception of `body`, since exceptions must not propagate through the C library.
    bool runCallback(const auto& body) noexcept {
        try {
            body();
        } catch (...) {
            callbackFailure_ = std::current_exception();
        }
        return !callbackFailure_;
    }

    static FlacDecoder& getSelf(void* self) { return *static_cast<FlacDecoder*>(self); }

    static FLAC__StreamDecoderReadStatus readBytes(const FLAC__StreamDecoder*, FLAC__byte* bytes, std::size_t* count,
                                                   void* self) {
        *count = getSelf(self).range_.read({reinterpret_cast<char*>(bytes), *count});
        return *count > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
    }

    /// libFLAC rewinds to the start of a damaged frame, to search it for the next sync code.
    static FLAC__StreamDecoderSeekStatus seekBytes(const FLAC__StreamDecoder*, FLAC__uint64 position, void* self) {
        getSelf(self).range_.seek(static_cast<std::int64_t>(position));
        return FLAC__STREAM_DECODER_SEEK_STATUS_OK;
    }

    static FLAC__StreamDecoderTellStatus tellPosition(const FLAC__StreamDecoder*, FLAC__uint64* position, void* self) {
        *position = getSelf(self).range_.getPosition();
        return FLAC__STREAM_DECODER_TELL_STATUS_OK;
    }

    static FLAC__StreamDecoderLengthStatus getStreamLength(const FLAC__StreamDecoder*, FLAC__uint64*, void*) {
        return FLAC__STREAM_DECODER_LENGTH_STATUS_UNSUPPORTED;
    }

    static FLAC__bool isAtEnd(const FLAC__StreamDecoder*, void*) {
        return 0; // readBytes reports the end
    }

    static FLAC__StreamDecoderWriteStatus storeFrame(const FLAC__StreamDecoder*, const FLAC__Frame* frame,
                                                     const FLAC__int32* const* channels, void* opaque) {
        FlacDecoder& self = getSelf(opaque);
        const bool stored = self.runCallback([&] {
            const FLAC__FrameHeader& header = frame->header;
            const auto channelCount = static_cast<int>(header.channels);
            DecodedBlock& block = self.frame_.emplace(
                StreamFormat{static_cast<int>(header.sample_rate), channelCount,
                             channelCount == self.format.channelCount ? self.format.channelMask : 0});
            block.samples.resize(std::size_t{header.blocksize} * channelCount);
            const float scale = std::ldexp(1.0F, 1 - static_cast<int>(header.bits_per_sample));
            Eigen::Map<Matrix> interleaved(block.samples.data(), channelCount, header.blocksize);
            for (int channel = 0; channel < channelCount; ++channel) {
                interleaved.row(channel) =
                    Eigen::Map<const Eigen::RowVectorXi>(channels[channel], header.blocksize).cast<float>() * scale;
            }
            ++self.deliveredFrameCount_;
            self.frameNumber_ = static_cast<Index>(header.number.sample_number);
        });
        return stored ? FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE : FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    }

    static void storeMetadata(const FLAC__StreamDecoder*, const FLAC__StreamMetadata* block, void* opaque) {
        FlacDecoder& self = getSelf(opaque);
        if (block->type == FLAC__METADATA_TYPE_STREAMINFO) {
            const FLAC__StreamMetadata_StreamInfo& info = block->data.stream_info;
            self.format = {static_cast<int>(info.sample_rate), static_cast<int>(info.channels)};
            self.maxFrameLength_ = info.max_blocksize;
            self.minFrameBytes_ = info.min_framesize;
            if (info.total_samples > 0) {
                self.expectedLength = static_cast<Index>(info.total_samples);
            }
            return;
        }
        self.runCallback([&] {
            const FLAC__StreamMetadata_VorbisComment& list = block->data.vorbis_comment;
            for (const auto& comment : std::span(list.comments, list.num_comments)) {
                addVorbisComment(self.tags, {reinterpret_cast<const char*>(comment.entry), comment.length});
            }
        });
    }

    static void storeError(const FLAC__StreamDecoder*, FLAC__StreamDecoderErrorStatus status, void* opaque) {
        FlacDecoder& self = getSelf(opaque);
        self.hasError_ = true;
        self.hasChecksumError_ =
            self.hasChecksumError_ || status == FLAC__STREAM_DECODER_ERROR_STATUS_FRAME_CRC_MISMATCH;
    }

    InputRange range_;
    std::unique_ptr<FLAC__StreamDecoder, void (*)(FLAC__StreamDecoder*)> decoder_{FLAC__stream_decoder_new(),
                                                                                  FLAC__stream_decoder_delete};
    std::exception_ptr callbackFailure_;
    std::optional<DecodedBlock> frame_;
    Index frameNumber_ = 0;           ///< the sample number at which frame_ starts
    std::optional<Index> nextNumber_; ///< the sample number after the last returned block
    Index maxFrameLength_ = 0;
    std::int64_t minFrameBytes_ = 0;
    std::int64_t firstFramePosition_ = 0;
    std::int64_t frameEndPosition_ = 0; ///< the byte position after the last returned block
    int deliveredFrameCount_ = 0;
    bool hasError_ = false;
    bool hasChecksumError_ = false;
    bool hasEnded_ = false;
};

} // namespace

std::unique_ptr<Decoder> openFlacDecoder(const InputRange& range) {
    auto decoder = std::make_unique<FlacDecoder>(range);
    return decoder->open() ? std::move(decoder) : nullptr;
}

} // namespace sunder
