#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sunder {

/// Text tags under their Vorbis comment names, in upper case: TITLE, ARTIST, COMMENT. The fields of a Broadcast WAV
/// file are TIME_REFERENCE (in samples), DESCRIPTION, ORIGINATOR, ORIGINATOR_REFERENCE, ORIGINATION_DATE,
/// ORIGINATION_TIME, UMID, CODING_HISTORY and IXML.
using Tags = std::map<std::string, std::string, std::less<>>;

inline constexpr const char* commentTag = "COMMENT";
inline constexpr const char* timeReferenceTag = "TIME_REFERENCE";
inline constexpr const char* ixmlTag = "IXML";
inline constexpr const char* channelMaskTag = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";

/// The channel layout and tags of a recording, which its stems inherit.
struct AudioMetadata {
    /// WAV's speaker mask, with one bit for each channel in order. 0 if the layout is unknown.
    std::uint32_t channelMask = 0;
    Tags tags;
};

/// One audio track of a container.
struct AudioTrack {
    std::string codec;
    int rateHz = 0;
    int channelCount = 0;
    std::string language;
    std::string title;
    bool isDefault = false; ///< the track that is read unless another is requested
};

/// Adds a tag from a file, unless it is empty or describes that file's encoding or level, as REPLAYGAIN_* does.
/// Repeated keys are joined with "; ".
void addTag(Tags& tags, std::string_view key, std::string_view value);

/// addTag for "KEY=value".
void addVorbisComment(Tags& tags, std::string_view comment);

/// The tag's value, or an empty string.
std::string findTag(const Tags& tags, std::string_view key);

/// Replaces each invalid sequence by U+FFFD. WAV's tags have no defined encoding, but other formats require UTF-8.
std::string replaceInvalidUtf8(const std::string& text);

/// The metadata of the part of a recording that starts `sampleCount` samples later.
AudioMetadata advanceTimeReference(AudioMetadata metadata, std::int64_t sampleCount);

/// The speaker mask that FLAC and Vorbis define for 1 to 8 channels, or 0.
std::uint32_t getDefaultChannelMask(int channelCount);

/// `mask` if it has one of WAV's 18 speaker bits for each channel, or 0.
std::uint32_t validateChannelMask(std::uint64_t mask, int channelCount);

/// A layout's common name, such as "5.1", or the mask in hexadecimal.
std::string formatChannelMask(std::uint32_t mask);

/// Moves channel `sourceIndices[i]` of interleaved samples to channel i. An empty list changes nothing.
void reorderChannels(std::span<float> interleaved, std::span<const int> sourceIndices);

} // namespace sunder
