#pragma once

#include "core/methods/universal/features.h"

// The layers of the Universal network that are NMF. Each frame of X, of H and of every basis sums to 1.
namespace sunder::universal {

using learning::SequencePtr;
using learning::Tape;

/// The bases that change with each frame.
using AdaptiveBases = std::array<SequencePtr, adaptiveRank>;

/// Multiplies each noise estimate by its column of the array `gainsName`, and normalizes its frames.
AdaptiveBases makeAdaptiveBases(Tape& tape, const Features& features, const std::string& gainsName);

/// The learned start of log H, which is the same for every frame.
SequencePtr makeInitialLogActivations(Tape& tape);

/// Returns exp(`logH`), normalized.
SequencePtr computeActivations(Tape& tape, const SequencePtr& logH);

/// Returns sqrt(basisCount * H), whose mean square is 1, as the input of the temporal prior.
SequencePtr compressActivations(Tape& tape, const SequencePtr& logH);

/// Returns `logH` + exponent * log(A' (X / A H)): update (1), with the learned exponent of step `stepIndex`.
SequencePtr updateLogActivations(Tape& tape, const SequencePtr& X, const AdaptiveBases& bases, const SequencePtr& logH,
                                 Index stepIndex);

struct Sources {
    SequencePtr S;
    SequencePtr N;
};

Sources synthesizeSources(Tape& tape, const AdaptiveBases& bases, const SequencePtr& H);

} // namespace sunder::universal
