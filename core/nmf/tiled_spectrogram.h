#pragma once

#include "core/base/matrix.h"
#include "core/base/task_context.h"
#include "core/nmf/kernels/buffer.h"

#include <functional>

namespace sunder {

/// One source's training magnitudes, scaled to a mean of 1 and laid out in tiles for the kernels.
class TiledSpectrogram {
public:
    /// `fill(t, magnitudes)` writes the `binCount` values of frame t. It is called from several threads.
    TiledSpectrogram(Index binCount, Index frameCount, const std::function<void(Index, float*)>& fill,
                     const TaskContext& taskContext = {});
    explicit TiledSpectrogram(const Matrix& V);

    [[nodiscard]] Index binCount() const { return binCount_; }
    [[nodiscard]] Index frameCount() const { return frameCount_; }
    [[nodiscard]] Index tileCount() const;
    [[nodiscard]] const float* tile(Index index) const;
    [[nodiscard]] bool isSilent() const { return silent_; }

    /// Returns the sum of the scaled magnitudes in `tiles` tiles, starting at `firstTile`.
    [[nodiscard]] double sumTiles(Index firstTile, Index tiles) const {
        return tileSums_.segment(firstTile, tiles).sum();
    }

    /// Returns at most `maxFrameCount` evenly spaced frames.
    [[nodiscard]] TiledSpectrogram sampleFrames(Index maxFrameCount) const;

private:
    Index binCount_;
    Index frameCount_;
    kernels::Buffer tiles_;
    Eigen::VectorXd tileSums_;
    bool silent_ = false;
};

} // namespace sunder
