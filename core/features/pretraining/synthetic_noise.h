#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

namespace sunder::pretraining {

enum class SyntheticNoise { Colored, Engine, MainsHum, Tones, Bursts, Wind };

SyntheticNoise drawSyntheticNoiseKind(Random& random);

/// Returns `count` samples of a noise with random parameters, at universal::rateHz and with an RMS value of 1.
Signal synthesizeNoise(SyntheticNoise kind, Index count, Random& random);

} // namespace sunder::pretraining
