#pragma once

#include "core/methods/learning/tape.h"
#include "core/methods/universal/bands.h"

// The inputs of the Universal network. None but Features::levels depends on the recording's level.
namespace sunder::universal {

/// The features of a frame depend on this many frames on each side, of which the first are for detecting silence.
inline constexpr int silenceRadiusFrames = 31;
inline constexpr int featureContextFrames = silenceRadiusFrames + 126;

/// The inputs of the mask network for one band. Each contrast is a scaled log ratio of the band's magnitude.
enum MaskInput : std::uint8_t {
    NoiseContrast,                ///< the first of those to the noise estimates
    LevelContrast = adaptiveRank, ///< to the mean bin over 2 s on each side
    ShortContrast,                ///< to the band's geometric mean over 2 frames on each side
    MediumContrast,               ///< the same over 7 frames
    ReconstructionContrast,       ///< to the factorization's S + N
    FactorizationLogit,           ///< 2 log(S / N), compressed
    MaskInputCount
};

struct Features {
    RowVector levels;        ///< the sum of each frame's magnitudes
    learning::SequencePtr X; ///< the bands' magnitudes, divided by `levels`

    /// The sliding minima over 0.5 s and 1.5 s on each side and the geometric mean over 2 s, each divided by `levels`.
    std::array<learning::SequencePtr, adaptiveRank> noiseEstimates;

    /// MaskInputCount rows for each band. The last two of them are left for the factorization to fill.
    learning::SequencePtr maskInputs;
};

/// Returns the sum of each frame's magnitudes.
RowVector computeFrameLevels(const RowMatrix& bands);

/// Returns 0 for each frame of digital silence, which must not count as a quiet noise floor, and 1 for the others.
/// `bands` is bandCount x frames.
RowVector computeFrameWeights(const RowMatrix& bands);

/// `tape` has begun a pass with the result of computeFrameWeights().
Features computeFeatures(learning::Tape& tape, const RowMatrix& bands);

} // namespace sunder::universal
