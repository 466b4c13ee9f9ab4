#pragma once

#include "core/audio/metadata.h"

#include <sndfile.h>

// Converts between AudioMetadata and libsndfile's commands.
namespace sunder {

struct ChannelOrder {
    std::uint32_t mask = 0;
    std::vector<int> sourceIndices; ///< for reorderChannels; empty if `mask` is 0
};

/// The file's speaker mask, and how to put its channels in WAV's order.
ChannelOrder readChannelOrder(SNDFILE* file, int channelCount);

Tags readTags(SNDFILE* file);

/// Call it before writing samples. Tags that WAV has no field for are omitted. libsndfile copies all data.
void writeMetadata(SNDFILE* file, const AudioMetadata& metadata);

} // namespace sunder
