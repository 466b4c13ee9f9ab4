#include "core/audio/ogg_codec.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace sunder {
namespace {

/// Splits a range into pages, and skips those whose checksum is wrong.
class PageReader {
public:
    explicit PageReader(InputRange& range) : range_(range), pagePosition_(range.getPosition()) {
        ogg_sync_init(&state_);
    }
    ~PageReader() { ogg_sync_clear(&state_); }
    PageReader(const PageReader&) = delete;
    PageReader& operator=(const PageReader&) = delete;

    /// `page` is valid until the next call. False at the end.
    bool readPage(ogg_page& page) {
        constexpr long blockBytes = 1 << 12;
        while (true) {
            const long result = ogg_sync_pageseek(&state_, &page);
            pagePosition_ += std::abs(result);
            if (result > 0) {
                return true;
            }
            if (result < 0) {
                hasSkippedBytes_ = true;
                continue;
            }
            char* buffer = ogg_sync_buffer(&state_, blockBytes);
            if (buffer == nullptr) {
                throw std::bad_alloc();
            }
            const std::size_t count = range_.read({buffer, blockBytes});
            ogg_sync_wrote(&state_, static_cast<long>(count));
            if (count == 0) {
                if (pagePosition_ + 1 >= range_.getPosition()) {
                    return false;
                }
                // A damaged page header can claim more bytes than remain, and so hide intact pages.
                ogg_sync_reset(&state_);
                range_.seek(++pagePosition_);
            }
        }
    }

    /// The position after the last page.
    [[nodiscard]] std::int64_t getPosition() const { return pagePosition_; }

    [[nodiscard]] bool hasSkippedBytes() const { return hasSkippedBytes_; }

private:
    InputRange& range_;
    std::int64_t pagePosition_;
    ogg_sync_state state_{};
    bool hasSkippedBytes_ = false;
};

/// Decodes a page at a time. Its granule position is the time of its last sample, so the page's start is exact even
/// after lost pages. libsndfile closes such gaps, and FFmpeg 5.1 positions them a page late.
class OggDecoder final : public Decoder {
public:
    explicit OggDecoder(InputRange range) : range_(std::move(range)) {}
    ~OggDecoder() override { ogg_stream_clear(&stream_); }
    OggDecoder(const OggDecoder&) = delete;
    OggDecoder& operator=(const OggDecoder&) = delete;

    bool open() {
        ogg_page page;
        if (!pages_.readPage(page) || ogg_stream_init(&stream_, ogg_page_serialno(&page)) != 0) {
            return false;
        }
        do {
            if (ogg_stream_pagein(&stream_, &page) != 0 || !readHeaders()) {
                return false; // multiplexed, or another codec
            }
        } while (!(codec_ && codec_->isReady()) && pages_.readPage(page));
        if (!codec_ || !codec_->isReady()) {
            return false;
        }
        format = codec_->format;
        tags = codec_->tags;
        if (range_.getInput().isSeekable()) {
            findLength();
        }
        return true;
    }

    std::optional<DecodedBlock> decodeBlock() override {
        DecodedBlock block{format};
        ogg_page page;
        while (pages_.readPage(page)) {
            range_.discardBefore(pages_.getPosition());
            if (ogg_stream_pagein(&stream_, &page) != 0) {
                continue;
            }
            hasEndFlag_ = ogg_page_eos(&page) != 0;
            decodePackets(block, canSkipPage(page));
            if (!block.samples.empty()) {
                applyGranulePosition(block, ogg_page_granulepos(&page));
                reorderChannels(block.samples, getVorbisChannelOrder(format));
                return block;
            }
        }
        isTruncated = !hasEndFlag_;
        return std::nullopt;
    }

    Index seekAtOrBefore(Index position) override {
        seekTarget_ = position;
        return 0;
    }

    std::optional<std::int64_t> findNextStream() override { return range_.findNextStream(); }

private:
    bool readHeaders() {
        ogg_packet packet;
        while (!(codec_ && codec_->isReady()) && ogg_stream_packetout(&stream_, &packet) == 1) {
            if (!codec_) {
                codec_ = makeOggCodec(packet);
            }
            if (!codec_ || !codec_->addHeader(packet)) {
                return false;
            }
        }
        return true;
    }

    /// A recording of a live stream starts at any granule position, which the first audio page shows.
    void findLength() {
        constexpr std::int64_t maxPageBytes = 1 << 16;
        InputRange range = range_;
        const auto findGranules = [&](std::int64_t position, std::size_t maxCount) {
            std::vector<std::int64_t> granules;
            range.seek(position);
            PageReader pages(range);
            for (ogg_page page; granules.size() < maxCount && pages.readPage(page);) {
                if (ogg_page_granulepos(&page) > 0 && ogg_page_serialno(&page) == stream_.serialno) {
                    granules.push_back(ogg_page_granulepos(&page) / codec_->granulesPerSample);
                }
            }
            return granules;
        };
        const auto first = findGranules(0, 1);
        const auto last = findGranules(std::max<std::int64_t>(0, range_.getSize() - 2 * maxPageBytes), SIZE_MAX);
        if (!first.empty() && !last.empty()) {
            const Index origin = first[0] > maxLeadingGapSeconds * format.rateHz ? first[0] : codec_->preSkipLength;
            expectedLength = std::max<Index>(0, last.back() - origin);
        }
    }

    [[nodiscard]] bool canSkipPage(const ogg_page& page) const {
        constexpr Index maxPageLength = 256 * 4096;
        const Index end = ogg_page_granulepos(&page) / codec_->granulesPerSample;
        return position_ && std::max(end, *position_) - origin_ < seekTarget_ - maxPageLength;
    }

    void decodePackets(DecodedBlock& block, bool skip) {
        const auto process = skip ? &OggCodec::skipPacket : &OggCodec::decodePacket;
        ogg_packet packet;
        while (const int status = ogg_stream_packetout(&stream_, &packet)) {
            if (status < 0) {
                codec_->reset();
            }
            if (status < 0 || (packet.bytes > 0 && !std::invoke(process, codec_, packet, block.samples))) {
                block.discontinuity = Discontinuity::Damage;
            }
        }
    }

    /// Trims the encoder's padding, and sets the gap before the block.
    void applyGranulePosition(DecodedBlock& block, std::int64_t granule) {
        const Index decodedLength = block.getLength();
        constexpr std::int64_t maxGranule = std::int64_t{1} << 60U; // sums must not overflow
        const Index end = granule >= 0 && granule < maxGranule ? granule / codec_->granulesPerSample
                                                               : position_.value_or(0) + decodedLength;
        const Index start = end - decodedLength;
        const bool isDamaged = block.discontinuity == Discontinuity::Damage;
        if (!position_) {
            const bool lostFirstPage = pages_.hasSkippedBytes() && start <= maxLeadingGapSeconds * format.rateHz;
            // A negative start means samples to discard, but in a one-page stream those are at the end.
            position_ = lostFirstPage || (hasEndFlag_ && start < 0) ? 0 : start;
            origin_ = std::max<Index>(0, *position_);
            remainingSkip_ = codec_->preSkipLength - std::min<Index>(0, *position_);
            block.discontinuity = lostFirstPage ? Discontinuity::Damage : Discontinuity::None;
        }
        // Recorders of network audio derive granule positions from a clock, so they are inexact.
        const Index tolerance = isDamaged ? 0 : format.rateHz / 10;
        if (start - *position_ > tolerance) {
            block.gapLength = start - *position_;
            block.discontinuity = isDamaged ? Discontinuity::Damage : Discontinuity::TimestampGap;
            position_ = start;
        }
        const Index length =
            hasEndFlag_ && end >= *position_ ? std::min(decodedLength, end - *position_) : decodedLength;
        *position_ += length;
        block.samples.resize(length * format.channelCount);

        const Index skippedGap = std::min(remainingSkip_, block.gapLength);
        const Index skippedLength = std::min(remainingSkip_ - skippedGap, length);
        block.gapLength -= skippedGap;
        block.samples.erase(block.samples.begin(), block.samples.begin() + skippedLength * format.channelCount);
        remainingSkip_ -= skippedGap + skippedLength;
    }

    InputRange range_;
    PageReader pages_{range_};
    ogg_stream_state stream_{};
    std::unique_ptr<OggCodec> codec_;
    std::optional<Index> position_; ///< the granule position, in samples, after the last block
    Index origin_ = 0;              ///< the granule position, in samples, of the stream's start
    Index seekTarget_ = 0;
    Index remainingSkip_ = 0;
    bool hasEndFlag_ = false;
};

} // namespace

std::unique_ptr<Decoder> openOggDecoder(const InputRange& range) {
    auto decoder = std::make_unique<OggDecoder>(range);
    return decoder->open() ? std::move(decoder) : nullptr;
}

} // namespace sunder
