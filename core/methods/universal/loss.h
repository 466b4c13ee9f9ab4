#pragma once

#include "core/methods/learning/tape.h"

namespace sunder::universal {

/// The statistics of the complex mixture Y and speech S that determine the error of a real-valued mask. Each is
/// bandCount x frames and summed over a band's bins, at a level where the mean of |Y|^2 is 1.
struct Targets {
    RowMatrix mixturePower; ///< |Y|^2
    RowMatrix crossPower;   ///< Re(S conj(Y))
    RowMatrix speechPower;  ///< |S|^2
};

/// The weights of the loss's terms, chosen on validation audio.
struct LossWeights {
    float compressed = 30;
    float plain = 1.5;
    float perceptual = 1;
};

/// Returns the loss of the mask whose log odds are `logits`, and sets their gradient if `tape` is recording. The frame
/// count is a multiple of tileFrames.
double computeLoss(const learning::Tape& tape, learning::Sequence& logits, const Targets& targets,
                   const LossWeights& weights = {});

} // namespace sunder::universal
