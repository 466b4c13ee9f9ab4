#pragma once

#include "core/dataset/voice_augmentation.h"
#include "core/model/config.h"
#include "core/nmf/tiled_spectrogram.h"

#include <cstdint>

namespace sunder {

/// The number of frames of `clips` that a training with `config` uses. With augmentation, short audio is repeated.
Index countTrainingFrames(const Clips& clips, const TrainingConfig& config, const VoiceAugmentation& augmentation = {});

/// The magnitudes of those frames: in order for the full solver, and shuffled by the seed for mini-batches.
TiledSpectrogram makeTrainingFrames(const Clips& clips, const TrainingConfig& config,
                                    const TaskContext& taskContext = {}, const VoiceAugmentation& augmentation = {});

/// The magnitudes of at most `maxFrameCount` evenly spaced frames of `clips`.
Matrix sampleMagnitudeFrames(const Clips& clips, int windowSamples, Index maxFrameCount,
                             const TaskContext& taskContext = {});

/// The peak memory that training two dictionaries needs.
std::uint64_t estimateTrainingBytes(const TrainingSet& training, const TrainingConfig& config);

} // namespace sunder
