#pragma once

#include "core/features/pretraining/pretraining_corpus.h"

namespace sunder::pretraining {

/// Returns `count` samples of paired or recorded noise, music, babble or synthetic noise, which sometimes starts or
/// stops within the segment or is in a room. A kind that `split` lacks is never drawn. The RMS value is of the order of
/// 1, unless the segment lies in a silent part of a file.
Signal makeAugmentedNoise(const CorpusSplit& split, Index count, Random& random);

} // namespace sunder::pretraining
