#include "core/audio/ogg_codec.h"

#include <opus_multistream.h>
#include <vorbis/codec.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace sunder {
namespace {

std::string_view getBytes(const ogg_packet& packet) {
    return {reinterpret_cast<const char*>(packet.packet), static_cast<std::size_t>(packet.bytes)};
}

class VorbisCodec final : public OggCodec {
public:
    VorbisCodec() {
        vorbis_info_init(&info_);
        vorbis_comment_init(&comments_);
    }
    VorbisCodec(const VorbisCodec&) = delete;
    VorbisCodec& operator=(const VorbisCodec&) = delete;

    ~VorbisCodec() override {
        if (isReady_) {
            vorbis_block_clear(&block_);
            vorbis_dsp_clear(&state_);
        }
        vorbis_comment_clear(&comments_);
        vorbis_info_clear(&info_);
    }

    bool addHeader(ogg_packet& packet) override {
        if (vorbis_synthesis_headerin(&info_, &comments_, &packet) != 0) {
            return false;
        }
        if (++headerCount_ < 3) {
            return true;
        }
        if (vorbis_synthesis_init(&state_, &info_) != 0) {
            return false;
        }
        vorbis_block_init(&state_, &block_);
        isReady_ = true;
        format = {static_cast<int>(info_.rate), info_.channels, getDefaultChannelMask(info_.channels)};
        for (int i = 0; i < comments_.comments; ++i) {
            addVorbisComment(tags, comments_.user_comments[i]);
        }
        return true;
    }

    [[nodiscard]] bool isReady() const override { return isReady_; }

    bool decodePacket(ogg_packet& packet, std::vector<float>& samples) override {
        if (hasSkipped_) {
            // After a restart a packet only primes the overlap, so its length is counted as for a skipped one.
            skipPacket(packet, samples);
            hasSkipped_ = false;
            vorbis_synthesis_restart(&state_);
        }
        // The caller applies the granule position, so libvorbis must not trim too.
        packet.granulepos = -1;
        packet.e_o_s = 0;
        if (vorbis_synthesis(&block_, &packet) != 0 || vorbis_synthesis_blockin(&state_, &block_) != 0) {
            return false;
        }
        previousBlockSize_ = vorbis_packet_blocksize(&info_, &packet);
        float** channels = nullptr;
        const int length = vorbis_synthesis_pcmout(&state_, &channels);
        for (int i = 0; i < length; ++i) {
            for (int channel = 0; channel < format.channelCount; ++channel) {
                samples.push_back(channels[channel][i]);
            }
        }
        vorbis_synthesis_read(&state_, length);
        return true;
    }

    bool skipPacket(ogg_packet& packet, std::vector<float>& samples) override {
        const long blockSize = vorbis_packet_blocksize(&info_, &packet);
        if (blockSize <= 0) {
            return false;
        }
        const long length = previousBlockSize_ > 0 ? (previousBlockSize_ + blockSize) / 4 : 0;
        samples.resize(samples.size() + length * format.channelCount);
        previousBlockSize_ = blockSize;
        hasSkipped_ = true;
        return true;
    }

    void reset() override {
        vorbis_synthesis_restart(&state_);
        previousBlockSize_ = 0;
    }

private:
    vorbis_info info_{};
    vorbis_comment comments_{};
    vorbis_dsp_state state_{};
    vorbis_block block_{};
    long previousBlockSize_ = 0;
    int headerCount_ = 0;
    bool hasSkipped_ = false;
    bool isReady_ = false;
};

/// The headers are those of RFC 7845, section 5.
class OpusCodec final : public OggCodec {
public:
    bool addHeader(ogg_packet& packet) override {
        if (!decoder_) {
            return parseIdentification(getBytes(packet));
        }
        parseComments(getBytes(packet));
        return isReady_ = true;
    }

    [[nodiscard]] bool isReady() const override { return isReady_; }

    bool decodePacket(ogg_packet& packet, std::vector<float>& samples) override {
        const auto byteCount = static_cast<opus_int32>(packet.bytes);
        const int length = opus_packet_get_nb_samples(packet.packet, byteCount, format.rateHz);
        if (length <= 0) {
            return false;
        }
        const std::size_t start = samples.size();
        samples.resize(start + static_cast<std::size_t>(length) * format.channelCount);
        const bool isValid =
            opus_multistream_decode_float(decoder_.get(), packet.packet, byteCount, &samples[start], length, 0) > 0;
        samples.resize(isValid ? samples.size() : start);
        return isValid;
    }

    void reset() override { opus_multistream_decoder_ctl(decoder_.get(), OPUS_RESET_STATE); }

private:
    static constexpr int granuleRateHz = 48000;

    bool parseIdentification(std::string_view bytes) {
        const auto readField = [&](std::size_t offset, std::size_t byteCount) {
            return static_cast<int>(parseUnsigned(bytes.substr(offset, byteCount), std::endian::little));
        };
        if (bytes.size() < 19) {
            return false;
        }
        const int channelCount = readField(9, 1);
        const int mappingFamily = readField(18, 1);
        const bool hasTable = mappingFamily != 0;
        // Family 3 needs a demixing matrix.
        if (mappingFamily == 3 || (hasTable ? std::ssize(bytes) < 21 + channelCount : channelCount > 2)) {
            return false;
        }
        // The lowest rate that Opus decodes at and that holds the original's band.
        constexpr std::array rates{8000, 12000, 16000, 24000};
        const int originalRateHz = readField(12, 4);
        const auto rate = std::ranges::lower_bound(rates, originalRateHz);
        format = {originalRateHz > 0 && rate != rates.end() ? *rate : granuleRateHz, channelCount,
                  mappingFamily <= 1 ? getDefaultChannelMask(channelCount) : 0};
        granulesPerSample = granuleRateHz / format.rateHz;
        preSkipLength = readField(10, 2) / granulesPerSample;
        constexpr std::array<unsigned char, 2> stereoMapping{0, 1};
        decoder_.reset(opus_multistream_decoder_create(
            format.rateHz, channelCount, hasTable ? readField(19, 1) : 1,
            hasTable ? readField(20, 1) : channelCount - 1,
            hasTable ? reinterpret_cast<const unsigned char*>(&bytes[21]) : stereoMapping.data(), nullptr));
        const opus_int32 gain = static_cast<std::int16_t>(readField(16, 2));
        return decoder_ && opus_multistream_decoder_ctl(decoder_.get(), OPUS_SET_GAIN(gain)) == OPUS_OK;
    }

    void parseComments(std::string_view bytes) {
        const auto takeBytes = [&](std::size_t count) {
            const std::string_view taken = bytes.substr(0, count);
            bytes.remove_prefix(taken.size());
            return taken;
        };
        const auto takeNumber = [&] { return parseUnsigned(takeBytes(4), std::endian::little); };
        takeBytes(8);            // the signature
        takeBytes(takeNumber()); // the vendor
        for (auto remaining = takeNumber(); remaining > 0 && !bytes.empty(); --remaining) {
            addVorbisComment(tags, takeBytes(takeNumber()));
        }
        // FFmpeg, and so LossyEncoder, writes the comment under this key.
        if (!tags.contains(commentTag)) {
            if (auto description = tags.extract("DESCRIPTION")) {
                tags[commentTag] = std::move(description.mapped());
            }
        }
    }

    std::unique_ptr<OpusMSDecoder, void (*)(OpusMSDecoder*)> decoder_{nullptr, opus_multistream_decoder_destroy};
    bool isReady_ = false;
};

} // namespace

std::unique_ptr<OggCodec> makeOggCodec(const ogg_packet& packet) {
    if (getBytes(packet).starts_with("\x01vorbis")) {
        return std::make_unique<VorbisCodec>();
    }
    return getBytes(packet).starts_with("OpusHead") ? std::make_unique<OpusCodec>() : nullptr;
}

void updateOggChecksum(std::string& bytes, std::size_t offset) {
    constexpr std::size_t fixedHeaderBytes = 27;
    auto* const data = reinterpret_cast<unsigned char*>(bytes.data());
    for (std::size_t begin = 0; begin + fixedHeaderBytes <= bytes.size();) {
        const std::size_t segmentTable = begin + fixedHeaderBytes;
        const std::size_t body = std::min(segmentTable + data[segmentTable - 1], bytes.size());
        const std::size_t end = std::min(std::accumulate(data + segmentTable, data + body, body), bytes.size());
        if (offset < end) {
            ogg_page page{data + begin, static_cast<long>(body - begin), data + body, static_cast<long>(end - body)};
            ogg_page_checksum_set(&page);
            return;
        }
        begin = end;
    }
}

std::span<const int> getVorbisChannelOrder(const StreamFormat& format) {
    static constexpr std::array<std::array<int, 8>, 8> orders{{{0},
                                                               {0, 1},
                                                               {0, 2, 1},
                                                               {0, 1, 2, 3},
                                                               {0, 2, 1, 3, 4},
                                                               {0, 2, 1, 5, 3, 4},
                                                               {0, 2, 1, 6, 5, 3, 4},
                                                               {0, 2, 1, 7, 5, 6, 3, 4}}};
    if (format.channelMask == 0) {
        return {};
    }
    return std::span(orders.at(format.channelCount - 1)).first(format.channelCount);
}

} // namespace sunder
