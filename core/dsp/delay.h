#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

namespace sunder {

struct Delay {
    Index samples = 0;      ///< positive if the signal lags the reference
    double correlation = 0; ///< normalized: 0 for unrelated or silent signals, 1 for a copy at any gain or polarity

    /// Unrelated utterances of a few seconds reach a correlation of about 0.2 at their best delay.
    [[nodiscard]] bool isCorrelated() const { return correlation >= 0.3; }
};

/// Finds the peak of the cross-correlation of `signal` with `reference`, for delays within +-`maxSamples`.
Delay measureDelay(const Signal& signal, const Signal& reference, Index maxSamples,
                   const TaskContext& taskContext = {});

/// Calls measureDelay() for delays up to 5 s or half of the longer signal, and sets `samples` to 0 unless the delay is
/// significant: the signals are correlated, and compensating for the delay raises the SI-SDR by at least 1 dB.
Delay findSignificantDelay(const Signal& signal, const Signal& reference, int rateHz,
                           const TaskContext& taskContext = {});

} // namespace sunder
