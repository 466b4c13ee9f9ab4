#pragma once

#include "core/base/matrix.h"
#include "core/nmf/options.h"

#include <functional>
#include <vector>

namespace sunder {

/// A dictionary's errors on its own source and on the other source, after an iteration's H update. Each is a KL
/// divergence divided by the sum of the target magnitudes, so it is independent of level and length.
struct ReconstructionErrors {
    double selfError = 0;
    double crossError =
        0; ///< estimated from a subset of the frames unless the method itself reconstructs the other source
};

/// Refined's loss after `step` steps, in dB: lower is better.
struct RefinementLoss {
    int step = 0;
    double training = 0;
    double validation = 0;
};

/// Training callbacks. They run on worker threads, concurrently for the two sources. Either may be empty.
struct TrainingObserver {
    /// `iteration` is 1-based. `dictionary` is valid only during the call.
    std::function<void(Source, int iteration, const ReconstructionErrors&, const Matrix& dictionary)> onIteration;
    std::function<void(const RefinementLoss&)> onRefinement;
};

struct TrainedDictionary {
    Matrix bases; ///< bins x rank, with columns of unit L2 norm
    std::vector<ReconstructionErrors> history;
};

} // namespace sunder
