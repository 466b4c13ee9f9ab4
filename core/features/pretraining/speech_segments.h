#pragma once

#include "core/features/pretraining/clip_pool.h"

namespace sunder::pretraining {

/// Returns `count` samples of consecutive files of one group of `speech`, from a random offset and with pauses between
/// the files. After each file, another group is drawn with `speakerChangeProbability`.
Signal joinUtterances(const ClipPool& speech, Index count, double speakerChangeProbability, Random& random);

/// Joined utterances with a random speed and level drift, and sometimes a room, clipping or compression. The RMS value
/// is roughly 1, unless the segment lies in a pause.
Signal makeAugmentedSpeech(const ClipPool& speech, Index count, Random& random);

} // namespace sunder::pretraining
