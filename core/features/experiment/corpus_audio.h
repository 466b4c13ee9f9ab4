#pragma once

#include "core/base/task_context.h"
#include "core/dataset/clip.h"
#include "core/dataset/corpus.h"
#include "core/dataset/mixture.h"

namespace sunder {

/// Decodes every file of `corpus` and sets its hash, with one test file in memory per thread. Returns the decoder's
/// warnings. Throws one Error that lists the corrupt files, the silent files (a test utterance may be silent) and the
/// audio that occurs in two splits, and the pairs whose lengths differ by more than 0.1 s.
std::vector<std::string> validateCorpus(Corpus& corpus, int rateHz, const TaskContext& taskContext = {});

/// Decodes a validated recording without using a cache. Throws Error if the file's hash has changed.
ClipPtr loadRecording(const Recording& recording, int rateHz, const TaskContext& taskContext = {});

Clips loadRecordings(std::span<const Recording> recordings, int rateHz, const TaskContext& taskContext = {});

/// Decodes a validated pair, and cuts the longer recording to the length of the other.
MixturePtr loadRecordedPair(const Recording& clean, const Recording& noisy, int rateHz,
                            const TaskContext& taskContext = {});

} // namespace sunder
