#pragma once

#include "core/dataset/corpus.h"

namespace sunder {

/// Adds the test pairs and the training pairs of `request`, which is paired, to `corpus`, which has one noise. Files
/// without a partner are left out with a warning. Throws Error if two directories have no name in common.
void addRecordedPairs(const CorpusRequest& request, Corpus& corpus);

} // namespace sunder
