#pragma once

#include "core/nmf/tiled_spectrogram.h"
#include "core/nmf/tiles.h"

#include <optional>
#include <span>
#include <vector>

namespace sunder {

/// The contribution of one batch of frames to a W update. Valid until the next update of its ActivationState.
struct BatchSums {
    const OuterProductAccumulator* sums = nullptr; ///< the rows of (V / WH) H', then 1 H'
    double divergence = 0;                         ///< D(V | WH)
    double magnitude = 0;                          ///< sum(V)
};

/// The activations H with which one dictionary reconstructs one source during training.
class ActivationState {
public:
    struct Shape {
        Index rank = 0;
        Index batchCount = 1; ///< at most the number of tiles
        bool needsSums = true;
    };

    /// `frames` must outlive this object.
    ActivationState(const TiledSpectrogram& frames, const Shape& shape, const Random& random,
                    const TaskContext& taskContext);

    /// Applies update (1) to the next batch of each of `states`, cycling through the batches. All states share one
    /// parallel loop.
    static std::vector<BatchSums> updateNextBatches(std::span<ActivationState* const> states, const PackedDictionary& W,
                                                    const TaskContext& taskContext);

    /// Multiplies each row of H by its element of `factors`, to compensate for a scaling of W's columns.
    void rescale(const RowVector& factors);

private:
    [[nodiscard]] Index getBatchStart(Index batch) const { return batch * frames_.tileCount() / shape_.batchCount; }
    [[nodiscard]] Index getBatchTileCount() const {
        return getBatchStart(batchIndex_ + 1) - getBatchStart(batchIndex_);
    }
    double updateChunk(Index chunk, const PackedDictionary& W, const TaskContext& taskContext);
    BatchSums finishBatch(double divergence, const TaskContext& taskContext);

    const TiledSpectrogram& frames_;
    Shape shape_;
    kernels::Buffer H_;
    Index batchIndex_ = 0;
    std::vector<std::optional<OuterProductAccumulator>>
        chunkAccumulators_; ///< each is allocated on first use, by the worker thread
    /// Row scales of H, one column per batch. They are applied at the batch's next update, when its tiles are in the
    /// cache.
    Matrix pendingScale_;
};

} // namespace sunder
