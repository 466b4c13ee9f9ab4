#pragma once

#include "core/dataset/corpus.h"

#include <QString>

namespace sunder {

/// One line for each split, such as "Test: 32 recordings + 4 noises". Thread-safe.
QString describeCorpusSplits(const Corpus& corpus);

} // namespace sunder
