#include "core/features/project/noise_analysis.h"

#include "core/dataset/pause_finder.h"
#include "core/features/project/segments.h"
#include "core/metrics/snr_estimate.h"

#include <algorithm>

namespace sunder {

NoiseAnalysis analyzeNoise(const Snapshot& result) {
    if (!result.unlimitedSeparation) {
        return {};
    }
    const Signal& speech = result.unlimitedSeparation->speech.samples;
    const Signal& noise = result.unlimitedSeparation->noise.samples;
    NoiseAnalysis analysis{estimateSnrDb(speech, noise), findPauses(speech, noise, result.spectra->mixture->rateHz)};
    const std::optional<AudioFileRef>& recording = result.request.inputs.mixture;
    const double offsetSeconds = recording && recording->range ? recording->range->startSeconds : 0;
    for (TimeRange& pause : analysis.pauses) {
        pause = roundToMilliseconds({offsetSeconds + pause.startSeconds, offsetSeconds + pause.endSeconds});
    }
    return analysis;
}

bool isImprovedByAdaptation(const Model& model) {
    return std::ranges::min_element(model.refinement, {}, &RefinementLoss::validation) != model.refinement.begin();
}

} // namespace sunder
