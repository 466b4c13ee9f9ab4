#pragma once

#include "core/methods/refined/features.h"

#include <vector>

namespace sunder::refined {

/// Data augmentation of the training mixtures, which compensates for having only about two minutes of audio.
struct AugmentationOptions {
    double speechSpeed = 0.15; ///< the speed factor is between exp(-speechSpeed) and exp(speechSpeed)
    double noiseSpeed = 0.03;
    double filterCoefficientRange =
        0.375;                        ///< bounds the coefficients of a random biquad filter, which is stable below 0.5
    double highSnrProbability = 0.15; ///< probability of an SNR in [10, 40] dB instead of [-5, 10] dB
    double gapProbability = 0.25; ///< probability of up to 1 s of silence, which simulates leading silence or a dropout
};

/// Refined's hyperparameters, chosen on validation audio. Only the ablation benchmark changes them.
struct Hyperparameters {
    int steps = 4;
    double initialStepExponent = 2; ///< initial exponent of every step except the first
    double contextWeight = 0.3;     ///< input weight of the context bands; the frame's own bins have weight 1
    std::vector<ContextFeature> disabledFeatures;
    AugmentationOptions augmentation;

    /// Adam's peak learning rates, in the order of learnedArrays.
    struct LearningRates {
        double analysis = 0.15;
        double synthesis = 0.2;
        double stepExponents = 0.02;
        double featureWeights = 0.08;
    } learningRates;
};

} // namespace sunder::refined
