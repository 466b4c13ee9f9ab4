#include "core/audio/metadata.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <format>

namespace sunder {
namespace {

struct NamedLayout {
    std::uint32_t mask;
    std::string_view name;
};

/// The first eight are the defaults for 1 to 8 channels. The names are FFmpeg's.
constexpr auto namedLayouts = std::to_array<NamedLayout>({{0x4, "mono"},
                                                          {0x3, "stereo"},
                                                          {0x7, "3.0"},
                                                          {0x33, "quad"},
                                                          {0x37, "5.0"},
                                                          {0x3F, "5.1"},
                                                          {0x70F, "6.1"},
                                                          {0x63F, "7.1"},
                                                          {0xB, "2.1"},
                                                          {0xF, "3.1"},
                                                          {0x107, "4.0"},
                                                          {0x607, "5.0(side)"},
                                                          {0x60F, "5.1(side)"}});

} // namespace

void addTag(Tags& tags, std::string_view key, std::string_view value) {
    constexpr auto excludedPrefixes = std::to_array<std::string_view>(
        {"ENCODER", "REPLAYGAIN_", "R128_", "ITUN", "METADATA_BLOCK_PICTURE", "COVERART", "CUESHEET"});
    std::string name(key);
    std::ranges::transform(name, name.begin(), [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
    value = value.substr(0, value.find('\0'));
    if (name.empty() || value.empty() ||
        std::ranges::any_of(excludedPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); })) {
        return;
    }
    std::string& stored = tags[name];
    if (stored != value) {
        stored.append(stored.empty() ? "" : "; ").append(value);
    }
}

void addVorbisComment(Tags& tags, std::string_view comment) {
    if (const std::size_t separator = comment.find('='); separator != std::string_view::npos) {
        addTag(tags, comment.substr(0, separator), comment.substr(separator + 1));
    }
}

std::string findTag(const Tags& tags, std::string_view key) {
    const auto found = tags.find(key);
    return found != tags.end() ? found->second : "";
}

std::string replaceInvalidUtf8(const std::string& text) {
    return nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

AudioMetadata advanceTimeReference(AudioMetadata metadata, std::int64_t sampleCount) {
    if (sampleCount == 0) {
        return metadata;
    }
    metadata.tags.erase(ixmlTag); // it repeats the original time reference
    const std::string text = findTag(metadata.tags, timeReferenceTag);
    if (std::uint64_t reference = 0;
        std::from_chars(text.data(), text.data() + text.size(), reference).ec == std::errc{}) {
        metadata.tags[timeReferenceTag] = std::to_string(reference + sampleCount);
    }
    return metadata;
}

std::uint32_t getDefaultChannelMask(int channelCount) {
    return channelCount >= 1 && channelCount <= 8 ? namedLayouts.at(channelCount - 1).mask : 0;
}

std::uint32_t validateChannelMask(std::uint64_t mask, int channelCount) {
    return mask < (1U << 18U) && std::popcount(mask) == channelCount ? mask : 0;
}

std::string formatChannelMask(std::uint32_t mask) {
    const auto found = std::ranges::find(namedLayouts, mask, &NamedLayout::mask);
    return found != namedLayouts.end() ? std::string(found->name) : std::format("0x{:X}", mask);
}

void reorderChannels(std::span<float> interleaved, std::span<const int> sourceIndices) {
    if (std::ranges::is_sorted(sourceIndices)) {
        return;
    }
    std::vector<float> original(sourceIndices.size());
    for (std::size_t first = 0; first < interleaved.size(); first += original.size()) {
        std::ranges::copy(interleaved.subspan(first, original.size()), original.begin());
        for (std::size_t channel = 0; channel < original.size(); ++channel) {
            interleaved[first + channel] = original[sourceIndices[channel]];
        }
    }
}

} // namespace sunder
