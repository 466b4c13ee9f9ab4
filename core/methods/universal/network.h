#pragma once

#include "core/methods/universal/factorization_layers.h"
#include "core/methods/universal/weights.h"
#include "core/nmf/kernels/time_filter.h"

#include <algorithm>

namespace sunder::universal {

/// A frame's mask depends on the magnitudes of this many frames on each side.
inline constexpr int contextFrames =
    featureContextFrames + (kernels::filterTapCount / 2) * (std::ranges::fold_left(priorDilations, 0, std::plus()) +
                                                            std::ranges::fold_left(maskDilations, 0, std::plus()));

/// Returns H, by unrolled updates that alternate with the layers of the temporal prior.
SequencePtr inferActivations(Tape& tape, const Features& features);

/// Returns the log odds of each band's mask: 2 log(S / N), plus the mask network's correction.
SequencePtr computeMaskLogits(Tape& tape, const Features& features, const SequencePtr& H);

} // namespace sunder::universal
