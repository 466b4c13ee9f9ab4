#pragma once

#include "core/pipeline/tuning.h"

namespace sunder::bench {

/// Loads the training audio for one noise of `corpus`, and the mixtures of `split` at `snrDb`.
TuningSet loadCorpusTuningSet(Pipeline& pipeline, const std::filesystem::path& corpus,
                              const std::filesystem::path& noise, const std::string& split, double snrDb = 0);

/// Returns the noise directories of `corpus`, sorted by name.
std::vector<std::filesystem::path> listNoiseDirectories(const std::filesystem::path& corpus);

/// Truncates or repeats `samples` to `length`.
Signal repeatToLength(const Signal& samples, Index length);

/// The mean SDR of `model` over the set's mixtures.
double computeMeanSdr(const Model& model, const TuningSet& set);

} // namespace sunder::bench
