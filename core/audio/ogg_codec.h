#pragma once

#include "core/audio/decoder.h"

#include <ogg/ogg.h>

namespace sunder {

/// Decodes the packets of one Vorbis or Opus stream.
class OggCodec {
public:
    virtual ~OggCodec() = default;

    /// Takes the next header packet. False if it is invalid or unsupported.
    virtual bool addHeader(ogg_packet& packet) = 0;

    /// Whether all headers have been added, so that the data members are valid.
    [[nodiscard]] virtual bool isReady() const = 0;

    /// Appends the packet's samples, interleaved in the codec's own channel order. False if the packet is invalid.
    virtual bool decodePacket(ogg_packet& packet, std::vector<float>& samples) = 0;

    /// As decodePacket, but may append zeros if that is faster and does not change the samples of later packets, other
    /// than the next.
    virtual bool skipPacket(ogg_packet& packet, std::vector<float>& samples) { return decodePacket(packet, samples); }

    /// Discards the state that earlier packets left, after some were lost.
    virtual void reset() = 0;

    StreamFormat format;
    Tags tags;
    int granulesPerSample = 1;
    Index preSkipLength = 0; ///< samples at the start that the granule position counts, but that are not audio
};

/// The codec that a stream's first packet identifies, or null. That packet is also the first for addHeader().
std::unique_ptr<OggCodec> makeOggCodec(const ogg_packet& packet);

/// Recomputes the checksum of the page that contains `offset`. `bytes` is the start of a stream, with that whole page.
void updateOggChecksum(std::string& bytes, std::size_t offset);

/// For reorderChannels: from Vorbis order, which Opus shares, to WAV's. Empty if the layout is unknown.
std::span<const int> getVorbisChannelOrder(const StreamFormat& format);

} // namespace sunder
