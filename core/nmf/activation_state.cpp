#include "core/nmf/activation_state.h"

#include "core/base/parallel.h"

#include <algorithm>

namespace sunder {
namespace {

/// A chunk of tiles is one task with its own accumulator. The chunk count depends only on `tileCount` and the
/// accumulators are reduced in order, so the result is independent of the thread count. More chunks use more cores, but
/// each costs one pass over its accumulator.
Index countChunks(Index tileCount) {
    return std::clamp(tileCount / 12, std::min<Index>((tileCount + 3) / 4, 16), Index{64});
}

/// With 8 or more chunks the later ones are shorter, to balance the load across cores.
Index getChunkStart(Index chunk, Index tileCount) {
    const Index chunkCount = countChunks(tileCount);
    const Index skew = chunkCount < 8 ? 0 : 3 * chunk * (chunkCount - chunk);
    return tileCount * (4 * chunk * chunkCount + skew) / (4 * chunkCount * chunkCount);
}

} // namespace

ActivationState::ActivationState(const TiledSpectrogram& frames, const Shape& shape, const Random& random,
                                 const TaskContext& taskContext)
    : frames_(frames), shape_(shape), H_(frames.tileCount() * kernels::getTileSize(shape.rank)),
      pendingScale_(Matrix::Ones(shape.rank, shape.batchCount)) {
    parallelFor(frames.tileCount(), [&](Index index) {
        taskContext.throwIfCancelled();
        initializeActivations(H_.data() + index * kernels::getTileSize(shape.rank), shape.rank, index * tileFrames,
                              random);
    });
}

std::vector<BatchSums> ActivationState::updateNextBatches(std::span<ActivationState* const> states,
                                                          const PackedDictionary& W, const TaskContext& taskContext) {
    struct Task {
        std::size_t stateIndex;
        Index chunk;
        double divergence = 0;
    };
    std::vector<Task> tasks;
    for (std::size_t stateIndex = 0; stateIndex < states.size(); ++stateIndex) {
        const Index chunkCount = countChunks(states[stateIndex]->getBatchTileCount());
        states[stateIndex]->chunkAccumulators_.resize(
            std::max<std::size_t>(states[stateIndex]->chunkAccumulators_.size(), chunkCount));
        for (Index chunk = 0; chunk < chunkCount; ++chunk) {
            tasks.push_back({stateIndex, chunk});
        }
    }
    std::ranges::stable_sort(tasks, {}, &Task::chunk);
    parallelFor(std::ssize(tasks), [&](Index i) {
        tasks[i].divergence = states[tasks[i].stateIndex]->updateChunk(tasks[i].chunk, W, taskContext);
    });

    std::vector<BatchSums> sums;
    for (std::size_t stateIndex = 0; stateIndex < states.size(); ++stateIndex) {
        double divergence = 0;
        for (const Task& task : tasks) {
            divergence += task.stateIndex == stateIndex ? task.divergence : 0;
        }
        sums.push_back(states[stateIndex]->finishBatch(divergence, taskContext));
    }
    return sums;
}

double ActivationState::updateChunk(Index chunk, const PackedDictionary& W, const TaskContext& taskContext) {
    taskContext.throwIfCancelled();
    std::optional<OuterProductAccumulator>& sums = chunkAccumulators_[chunk];
    if (sums) {
        sums->clear();
    } else if (shape_.needsSums) {
        sums.emplace(frames_.binCount(), shape_.rank);
    }
    const Index size = kernels::getTileSize(shape_.rank);
    const Index end = getBatchStart(batchIndex_) + getChunkStart(chunk + 1, getBatchTileCount());
    double divergence = 0;
    for (Index tile = getBatchStart(batchIndex_) + getChunkStart(chunk, getBatchTileCount()); tile < end; ++tile) {
        taskContext.throwIfCancelled();
        float* H = H_.data() + tile * size;
        kernels::updateActivations(*W, frames_.tile(tile), H, pendingScale_.col(batchIndex_).data());
        divergence += kernels::accumulateSums(W.W(), frames_.tile(tile), H, sums ? sums->data() : nullptr,
                                              tile + 1 < end ? H + size : nullptr);
    }
    return divergence;
}

BatchSums ActivationState::finishBatch(double divergence, const TaskContext& taskContext) {
    std::vector<OuterProductAccumulator*> accumulators;
    for (std::optional<OuterProductAccumulator>& sums :
         std::span(chunkAccumulators_).first(countChunks(getBatchTileCount()))) {
        if (sums) {
            accumulators.push_back(&*sums);
        }
    }
    const BatchSums result{.sums = accumulators.empty()
                                       ? nullptr
                                       : &OuterProductAccumulator::reduceAccumulators(accumulators, taskContext),
                           .divergence = std::max(divergence, 0.0),
                           .magnitude = frames_.sumTiles(getBatchStart(batchIndex_), getBatchTileCount())};
    pendingScale_.col(batchIndex_).setOnes();
    batchIndex_ = (batchIndex_ + 1) % shape_.batchCount;
    return result;
}

void ActivationState::rescale(const RowVector& factors) {
    // The clamp keeps the scale finite for a basis that shrinks or grows at every update of a long pass.
    pendingScale_ = (factors.asDiagonal() * pendingScale_).cwiseMax(1e-6F).cwiseMin(1e6F);
}

} // namespace sunder
