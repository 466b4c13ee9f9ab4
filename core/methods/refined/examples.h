#pragma once

#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "core/methods/refined/features.h"
#include "core/methods/refined/gradient.h"
#include "core/methods/refined/hyperparameters.h"

namespace sunder::refined {

/// The concatenated recordings of each source.
struct SourceAudio {
    const Signal& speech;
    const Signal& noise;
};

/// A synthetic mixture of `frameCount` frames. The powers are those of Targets, scaled so that all SNRs have about
/// equal weight.
struct Example {
    static constexpr Index frameCount = 128;

    Features features;
    Matrix mixturePower;
    Matrix crossPower;
    RowVector speechPower;
};

/// Mixes a random segment of each source at a random SNR.
Example makeExample(const SourceAudio& audio, const Stft& stft, const AugmentationOptions& augmentation, Random random);

/// Fills `tape` and `targets` with one tile of frames sampled at random from `examples`.
void sampleTileFrames(std::span<const Example> examples, Random random, Tape& tape, Targets& targets);

} // namespace sunder::refined
