#pragma once

#include "core/base/task_context.h"
#include "core/nmf/history.h"
#include "core/nmf/options.h"
#include "core/nmf/tiled_spectrogram.h"

#include <array>

namespace sunder {

/// The frames of both sources. The mini-batch solver reads them in order, so the caller must shuffle them.
struct SourceFrames {
    const TiledSpectrogram& speech;
    const TiledSpectrogram& noise;
};

/// The options, callbacks and task context of one training run.
struct TrainingRun {
    TrainingOptions options;
    TrainingObserver observer;
    TaskContext taskContext;
    Index miniBatchFrames = 512;
};

/// Trains one source's dictionary by CRE (Kwon, Shin and Kim 2015). With `lambda` = 0 this is Standard NMF. The random
/// initialization depends only on the seed and `source`.
TrainedDictionary trainCre(const SourceFrames& frames, Source source, double lambda, const TrainingRun& run);

/// Trains the speech and noise dictionaries jointly, with a penalty of weight `mu` on their cross-coherence.
std::array<TrainedDictionary, 2> trainOrtho(const SourceFrames& frames, double mu, const TrainingRun& run);

} // namespace sunder
