#pragma once

#include "core/features/experiment/plan.h"

namespace sunder {

// The parts of the report that say how the experiment was run. They contain no absolute path.

/// A paragraph about the training, tuning and test audio.
std::string describeProtocol(const ExperimentPlan& plan);

/// A paragraph about the mixing, the scores and the intervals.
std::string describeComputation(const ExperimentPlan& plan);

/// Converts `options` for a run whose working directory contains the corpus. A path keeps as few components as tell it
/// from the others.
ExperimentOptions makeRelativeOptions(ExperimentOptions options);

/// Makes corpus paths in `message` relative in the same way, and reduces other paths to file names.
std::string redactCorpusPaths(const ExperimentPlan& plan, std::string message);

} // namespace sunder
