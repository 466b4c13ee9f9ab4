#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"

#include <cstdint>

// The input features of the Refined network. A recording is padded by repeating its first and last frames.
namespace sunder::refined {

/// The features of a frame depend on this many frames on each side.
inline constexpr int contextFrames = 62;

/// The features that bias each bin's mask. Each is a difference of log magnitudes.
enum ContextFeature : std::uint8_t {
    ShortLocalMean,  ///< the bin's mean over 2 frames on each side, minus its value in this frame
    MediumLocalMean, ///< the same over 7 frames
    LongLocalMean,   ///< the same over 31 frames
    BandNoiseFloor,  ///< the band's minimum both before and after the frame, minus its mean; near 0 in stationary noise
    BroadbandNoiseFloor, ///< the same for whole frames; lower for cleaner speech
    ContextFeatureCount
};

struct Features {
    /// countInputRows() x frames: each frame's magnitudes, followed by band spectra of the segments before and after
    /// it.
    Matrix inputs;
    /// countContextFeatureRows() x frames. Several bins share each noise floor row.
    Matrix contextFeatures;
};

Index countInputRows(Index bins);
Index countContextFeatureRows(Index bins);

using FeatureRowTable = Eigen::Array<Index, ContextFeatureCount, Eigen::Dynamic>;

/// Element (feature, bin) of the result is the corresponding row index in Features::contextFeatures.
FeatureRowTable makeFeatureRowTable(Index bins);

Features computeFeatures(const Matrix& V, const TaskContext& taskContext = {});

/// Returns the inputs of a stationary signal for each column of `spectra`.
Matrix makeStationaryInputs(const Matrix& spectra);

} // namespace sunder::refined
