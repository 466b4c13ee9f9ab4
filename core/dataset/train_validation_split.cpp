#include "core/dataset/train_validation_split.h"

#include <algorithm>
#include <cmath>

namespace sunder {

TrainValidationSplit splitTrainValidation(const Clips& clips, double validationFraction) {
    double totalSeconds = 0;
    double longestSeconds = 0;
    for (const ClipPtr& clip : clips) {
        totalSeconds += clip->seconds();
        longestSeconds = std::max(longestSeconds, clip->seconds());
    }
    if (totalSeconds < 0.5) {
        return {.training = clips};
    }
    validationFraction = std::min(validationFraction, 30 / totalSeconds);

    // Splitting by whole clips keeps each speaker in one subset, which makes validation less optimistic.
    const bool usesWholeClips = longestSeconds <= validationFraction * totalSeconds;
    TrainValidationSplit split;
    double deficitSamples = 0;
    for (const ClipPtr& clip : clips) {
        const Index length = clip->samples.size();
        deficitSamples += validationFraction * static_cast<double>(length);
        const bool isClipSelected = deficitSamples >= static_cast<double>(length) / 2;
        const Index validationSamples = usesWholeClips ? (isClipSelected ? length : 0)
                                                       : std::llround(validationFraction * static_cast<double>(length));
        deficitSamples -= static_cast<double>(validationSamples);
        if (validationSamples < length) {
            split.training.push_back(validationSamples == 0 ? clip : cutClip(*clip, 0, length - validationSamples));
        }
        if (validationSamples > 0) {
            split.validation.push_back(
                validationSamples == length ? clip : cutClip(*clip, length - validationSamples, validationSamples));
        }
    }
    return split;
}

TrainValidationSplit splitTrainValidationBySegments(const Clips& clips, double validationFraction) {
    double totalSeconds = 0;
    for (const ClipPtr& clip : clips) {
        totalSeconds += clip->seconds();
    }
    const double segmentSeconds = std::clamp(validationFraction * totalSeconds / 2, 0.1, 1.0);
    Clips segments;
    for (const ClipPtr& clip : clips) {
        const Index length = clip->samples.size();
        const auto segmentCount = static_cast<Index>(std::ceil(clip->seconds() / segmentSeconds));
        for (Index i = 0; i < segmentCount; ++i) {
            segments.push_back(
                cutClip(*clip, i * length / segmentCount, (i + 1) * length / segmentCount - i * length / segmentCount));
        }
    }
    return splitTrainValidation(segments, validationFraction);
}

bool areOverlapping(const Clip& a, const Clip& b) {
    if (a.origin.sha256 != b.origin.sha256) {
        return false;
    }
    const auto& first = a.origin.range;
    const auto& second = b.origin.range;
    const double halfSample = 0.5 / a.rateHz;
    return !first || !second ||
           std::min(first->endSeconds, second->endSeconds) - std::max(first->startSeconds, second->startSeconds) >
               halfSample;
}

} // namespace sunder
