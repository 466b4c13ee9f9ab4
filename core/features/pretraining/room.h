#pragma once

#include "core/base/matrix.h"
#include "core/base/random.h"

namespace sunder::pretraining {

struct Room {
    double rt60Seconds = 0.3;          ///< the time in which the reverberation below crossoverHz decays by 60 dB
    double highFrequencyRt60Ratio = 1; ///< the RT60 above crossoverHz, relative to rt60Seconds; at most 1
    double crossoverHz = 1500;
    double directToReverberantDb = 5; ///< the reverberant energy includes the early reflections
    double earlyEnergyFraction = 0.3; ///< the early reflections' fraction of the reverberant energy
};

/// The impulse response at universal::rateHz: a direct sound of 1 at index 0, discrete early reflections, and an
/// exponentially decaying diffuse tail.
Signal makeRoomResponse(const Room& room, Random& random);

/// Convolves `signal` with the response of a random room. The tail wraps around to the start, where it substitutes for
/// the reverberation of earlier sound.
Signal applyRandomRoom(Signal signal, double minDirectToReverberantDb, double maxDirectToReverberantDb, Random& random);

} // namespace sunder::pretraining
