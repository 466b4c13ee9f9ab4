#pragma once

#include "core/nmf/history.h"

#include <functional>
#include <vector>

namespace sunder {

/// The intermediate state of a training. A dictionary is empty if its training has not started or it is cached.
struct TrainingProgress {
    TrainedDictionary speech;
    TrainedDictionary noise;
    std::vector<RefinementLoss> refinement;

    [[nodiscard]] const TrainedDictionary& getDictionary(Source source) const {
        return source == Source::Speech ? speech : noise;
    }
};

/// Returns an observer that accumulates a TrainingProgress and passes a copy to `publish`, on a worker thread, at most
/// ten times a second.
TrainingObserver makeProgressObserver(std::function<void(TrainingProgress)> publish);

} // namespace sunder
