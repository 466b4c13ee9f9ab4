#pragma once

#include "core/features/experiment/summary.h"
#include "core/features/report/figures.h"

namespace sunder {

// The figures of an experiment, for both the report and the window.

/// Bars of one score column at one SNR: a group for each of listNoiseRows() and a series for each of
/// listShownConditions(). A series' color index is its condition index. Unfinished slices are NaN.
BarFigure makeSummaryBarFigure(const ExperimentPlan& plan, const Summary& summary, int snr, int column,
                               SummaryQuantity quantity);

struct UtteranceScatterOptions {
    Slice slice;                     ///< the scores on the y axis; `allNoises` gives one series for each noise
    int referenceCondition = 0;      ///< the condition on the x axis
    std::optional<int> repeat;       ///< the seed index to show; by default, the mean over all seeds
    std::size_t utteranceStride = 1; ///< point i is utterance i * utteranceStride
};

struct UtteranceScatter {
    ScatterFigure figure;    ///< without a title
    std::vector<int> noises; ///< the noise index of each series
};

/// Per-utterance scores of one condition against another. Omits each noise for which either one is unfinished.
UtteranceScatter makeUtteranceScatter(const ExperimentResults& results, const UtteranceScatterOptions& options);

} // namespace sunder
