#pragma once

#include "core/metrics/scores.h"

#include <vector>

namespace sunder {

/// STOI (Taal, Hendriks, Heusdens and Jensen 2011) and ESTOI (Jensen and Taal 2016) against one clean utterance.
class Intelligibility {
public:
    struct Result {
        Score stoi, estoi;
    };

    /// `speech` must not be silent.
    Intelligibility(const Signal& speech, int rateHz, const TaskContext& taskContext);

    /// `estimate` must have the length of the speech reference and must not be silent.
    [[nodiscard]] Result score(const Signal& estimate, const TaskContext& taskContext) const;

private:
    int rateHz_;
    std::vector<Index> speechFrames_; ///< the sample offset, at 10 kHz, of each non-silent frame
    Eigen::MatrixXd envelopes_;       ///< frames x bands
};

} // namespace sunder
