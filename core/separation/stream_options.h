#pragma once

namespace sunder {

/// Which stem receives the content above the model's highest frequency.
enum class HighBand {
    Follow, ///< it is divided, frame by frame, in the same ratio as the octave below it
    Speech,
    Noise
};

/// Which channels share a mask. Sharing preserves the stereo image, but suits only channels with the same speech.
enum class ChannelMode {
    Auto, ///< the channels whose speech is coherent, decided every few seconds
    Linked,
    Independent
};

} // namespace sunder
