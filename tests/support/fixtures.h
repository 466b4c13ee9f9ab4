#pragma once

#include "core/dataset/clip.h"
#include "core/model/model.h"

#include <filesystem>

namespace sunder::test {

/// Returns the path of the file `name` in the repository's tests/data/.
std::filesystem::path getFixturePath(const std::string& name);

/// A rank-8 CRE model of makeSyntheticSpeech and makeSyntheticNoise, trained once for each process.
ModelPtr getSmallModel();

/// Loads a file or a directory of the data sets' corpus at 16 kHz. Call SKIP_WITHOUT_DATA_SETS() first.
Clips loadCorpusClips(const std::string& relativePath);

} // namespace sunder::test
