#include "core/audio/sndfile_metadata.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <format>
#include <numeric>

namespace sunder {
namespace {

/// libsndfile's name for each bit of WAV's speaker mask.
constexpr auto speakers = std::to_array<int>(
    {SF_CHANNEL_MAP_LEFT, SF_CHANNEL_MAP_RIGHT, SF_CHANNEL_MAP_CENTER, SF_CHANNEL_MAP_LFE, SF_CHANNEL_MAP_REAR_LEFT,
     SF_CHANNEL_MAP_REAR_RIGHT, SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER, SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
     SF_CHANNEL_MAP_REAR_CENTER, SF_CHANNEL_MAP_SIDE_LEFT, SF_CHANNEL_MAP_SIDE_RIGHT, SF_CHANNEL_MAP_TOP_CENTER,
     SF_CHANNEL_MAP_TOP_FRONT_LEFT, SF_CHANNEL_MAP_TOP_FRONT_CENTER, SF_CHANNEL_MAP_TOP_FRONT_RIGHT,
     SF_CHANNEL_MAP_TOP_REAR_LEFT, SF_CHANNEL_MAP_TOP_REAR_CENTER, SF_CHANNEL_MAP_TOP_REAR_RIGHT});

constexpr auto stringTags = std::to_array<std::pair<int, const char*>>({{SF_STR_COMMENT, commentTag},
                                                                        {SF_STR_TITLE, "TITLE"},
                                                                        {SF_STR_ARTIST, "ARTIST"},
                                                                        {SF_STR_ALBUM, "ALBUM"},
                                                                        {SF_STR_DATE, "DATE"},
                                                                        {SF_STR_GENRE, "GENRE"},
                                                                        {SF_STR_TRACKNUMBER, "TRACKNUMBER"},
                                                                        {SF_STR_COPYRIGHT, "COPYRIGHT"}});

/// libsndfile 1.2 stops reading a LIST chunk at a string of 2,048 bytes.
constexpr std::size_t maxStringBytes = 2000;

/// libsndfile 1.2 builds the whole header in a buffer of at most 100 kB, which it grows by doubling.
constexpr std::size_t maxIxmlBytes = 30'000;

using BroadcastInfo = SF_BROADCAST_INFO_VAR(4096);

auto listTextFields(BroadcastInfo& info) {
    return std::to_array<std::pair<const char*, std::span<char>>>({{"DESCRIPTION", info.description},
                                                                   {"ORIGINATOR", info.originator},
                                                                   {"ORIGINATOR_REFERENCE", info.originator_reference},
                                                                   {"ORIGINATION_DATE", info.origination_date},
                                                                   {"ORIGINATION_TIME", info.origination_time},
                                                                   {"CODING_HISTORY", info.coding_history}});
}

SF_CHUNK_INFO makeIxmlChunkInfo() {
    return {.id = "iXML", .id_size = 4};
}

void readBroadcastInfo(SNDFILE* file, Tags& tags) {
    BroadcastInfo info{};
    if (sf_command(file, SFC_GET_BROADCAST_INFO, &info, sizeof info) == SF_FALSE) {
        return;
    }
    for (const auto& [key, field] : listTextFields(info)) {
        addTag(tags, key, {field.data(), field.size()});
    }
    tags[timeReferenceTag] = std::to_string(std::uint64_t{info.time_reference_high} << 32U | info.time_reference_low);
    if (std::ranges::any_of(info.umid, [](char byte) { return byte != 0; })) {
        for (const unsigned char byte : info.umid) {
            tags["UMID"] += std::format("{:02X}", byte);
        }
    }
}

void writeBroadcastInfo(SNDFILE* file, const Tags& tags) {
    const std::string referenceText = findTag(tags, timeReferenceTag);
    std::uint64_t reference = 0;
    if (std::from_chars(referenceText.data(), referenceText.data() + referenceText.size(), reference).ec !=
        std::errc{}) {
        return;
    }
    BroadcastInfo info{};
    info.time_reference_low = static_cast<std::uint32_t>(reference);
    info.time_reference_high = static_cast<std::uint32_t>(reference >> 32U);
    for (const auto& [key, field] : listTextFields(info)) {
        findTag(tags, key).copy(field.data(), field.size());
    }
    info.coding_history_size = strnlen(info.coding_history, sizeof info.coding_history - 1);
    info.coding_history[info.coding_history_size] = '\0';
    const std::string umid = findTag(tags, "UMID");
    for (std::size_t i = 0; i < std::min(umid.size() / 2, sizeof info.umid); ++i) {
        unsigned char byte = 0;
        std::from_chars(umid.data() + 2 * i, umid.data() + 2 * i + 2, byte, 16);
        info.umid[i] = static_cast<char>(byte);
    }
    constexpr std::int16_t unsetLoudness = 0x7FFF;
    info.loudness_value = info.loudness_range = info.max_true_peak_level = unsetLoudness;
    info.max_momentary_loudness = info.max_shortterm_loudness = unsetLoudness;
    sf_command(file, SFC_SET_BROADCAST_INFO, &info, sizeof info);
}

} // namespace

ChannelOrder readChannelOrder(SNDFILE* file, int channelCount) {
    std::vector<int> map(channelCount);
    if (sf_command(file, SFC_GET_CHANNEL_MAP_INFO, map.data(), channelCount * static_cast<int>(sizeof(int))) ==
        SF_FALSE) {
        return {};
    }
    std::uint64_t mask = 0;
    for (int& speaker : map) {
        // CAF and AIFF have their own names for the front speakers.
        speaker = speaker == SF_CHANNEL_MAP_FRONT_LEFT     ? SF_CHANNEL_MAP_LEFT
                  : speaker == SF_CHANNEL_MAP_FRONT_RIGHT  ? SF_CHANNEL_MAP_RIGHT
                  : speaker == SF_CHANNEL_MAP_FRONT_CENTER ? SF_CHANNEL_MAP_CENTER
                                                           : speaker;
        speaker = static_cast<int>(std::ranges::find(speakers, speaker) - speakers.begin());
        mask |= std::uint64_t{1} << speaker;
    }
    ChannelOrder order{validateChannelMask(mask, channelCount)};
    if (order.mask != 0) {
        order.sourceIndices.resize(channelCount);
        std::ranges::iota(order.sourceIndices, 0);
        std::ranges::sort(order.sourceIndices, {}, [&](int channel) { return map[channel]; });
    }
    return order;
}

Tags readTags(SNDFILE* file) {
    Tags tags;
    for (const auto& [id, key] : stringTags) {
        if (const char* text = sf_get_string(file, id)) {
            addTag(tags, key, text);
        }
    }
    readBroadcastInfo(file, tags);
    SF_CHUNK_INFO chunk = makeIxmlChunkInfo();
    SF_CHUNK_ITERATOR* iterator = sf_get_chunk_iterator(file, &chunk);
    if (iterator != nullptr && sf_get_chunk_size(iterator, &chunk) == SF_ERR_NO_ERROR && chunk.datalen > 0) {
        // Recorders pad the chunk with spaces, to edit it in place.
        std::string text(std::min(chunk.datalen, 1U << 20U), '\0');
        chunk.data = text.data();
        chunk.datalen = text.size();
        if (sf_get_chunk_data(iterator, &chunk) == SF_ERR_NO_ERROR) {
            addTag(tags, ixmlTag, text.substr(0, text.rfind('>') + 1));
        }
    }
    return tags;
}

void writeMetadata(SNDFILE* file, const AudioMetadata& metadata) {
    std::vector<int> map;
    for (std::size_t bit = 0; bit < speakers.size(); ++bit) {
        if ((metadata.channelMask >> bit & 1U) != 0) {
            map.push_back(speakers.at(bit));
        }
    }
    if (!map.empty()) {
        sf_command(file, SFC_SET_CHANNEL_MAP_INFO, map.data(), static_cast<int>(map.size() * sizeof(int)));
    }
    for (const auto& [id, key] : stringTags) {
        if (const std::string text = findTag(metadata.tags, key); !text.empty()) {
            sf_set_string(file, id, text.substr(0, maxStringBytes).c_str());
        }
    }
    writeBroadcastInfo(file, metadata.tags);
    if (std::string text = findTag(metadata.tags, ixmlTag); !text.empty() && text.size() <= maxIxmlBytes) {
        text.resize((text.size() + 3) / 4 * 4, ' '); // libsndfile would pad with bytes that XML forbids
        SF_CHUNK_INFO chunk = makeIxmlChunkInfo();
        chunk.data = text.data();
        chunk.datalen = text.size();
        sf_set_chunk(file, &chunk);
    }
}

} // namespace sunder
