#pragma once

#include "core/dataset/corpus.h"

namespace sunder {

/// Finds the subdirectory or audio file of `directory` that is called `splitName`. Throws Error if there are several.
std::optional<std::filesystem::path> findSplitPath(const std::filesystem::path& directory, std::string_view splitName);

/// Lists train, valid and test in `directory`. Throws Error if one is missing.
Splits listSplits(const std::filesystem::path& directory, const std::string& name);

/// The directory that contains the corpus's own noises, if there is one.
std::optional<std::filesystem::path> findNoiseDirectory(const CorpusRequest& request);

/// The selected noises of that directory, followed by `request.extraNoises`. Throws Error.
std::vector<Splits> findNoises(const CorpusRequest& request);

} // namespace sunder
