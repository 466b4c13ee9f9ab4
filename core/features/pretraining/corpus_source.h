#pragma once

#include "core/features/pretraining/pretraining_corpus.h"
#include "core/methods/universal/segment_source.h"

namespace sunder::pretraining {

inline constexpr float segmentRms = 0.05F;

/// Augmented speech and noise from `split`, which must outlive the result. Every segment has the RMS value segmentRms.
universal::SegmentSource makeSegmentSource(const CorpusSplit& split);

} // namespace sunder::pretraining
