#pragma once

#include "core/dataset/clip.h"

namespace sunder {

struct TrainValidationSplit {
    Clips training;
    Clips validation;
};

/// Assigns about `validationFraction` of the audio, at most 30 s, to validation: evenly spaced whole clips if there are
/// many, and otherwise the end of each clip. `validation` is empty if the clips total less than 0.5 s.
TrainValidationSplit splitTrainValidation(const Clips& clips, double validationFraction);

/// Like splitTrainValidation(), but first cuts the clips into short segments, so that both subsets sample the whole
/// duration of each long clip.
TrainValidationSplit splitTrainValidationBySegments(const Clips& clips, double validationFraction);

/// Returns whether `a` and `b` contain overlapping time ranges of the same file.
bool areOverlapping(const Clip& a, const Clip& b);

} // namespace sunder
