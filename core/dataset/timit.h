#pragma once

#include "core/dataset/corpus.h"

namespace sunder {

/// Finds the directory that contains TIMIT's TRAIN and TEST: `directory` itself, or one up to three levels below it.
std::optional<std::filesystem::path> findTimit(const std::filesystem::path& directory);

/// Samples splits of the paper's sizes deterministically, with one sentence per speaker and equal numbers of female and
/// male speakers: about 130 s from 56 speakers of TRAIN, 4 other speakers for validation, and 32 speakers of TEST (all
/// of TEST if `usesWholeTestSet`). The two SA sentences, which every speaker reads, are excluded. Throws Error if there
/// are too few speakers.
Splits sampleTimitSplits(const std::filesystem::path& root, bool usesWholeTestSet);

} // namespace sunder
