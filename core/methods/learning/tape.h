#pragma once

#include "core/methods/learning/unrolled_update.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

// Reverse-mode differentiation of layers that work on a sequence of frames.
namespace sunder::learning {

/// Named arrays: a network's weights, or their gradients.
using Weights = std::map<std::string, RowMatrix, std::less<>>;

/// Weights, with the matrices among them packed for the kernels.
struct PackedWeights {
    Weights arrays;
    std::map<std::string, PackedPair, std::less<>> matrices;
};

class Tape;

/// A matrix of frames in tiles, with the derivative of the loss with respect to it. It must not outlive its tape.
class Sequence {
public:
    /// The values are uninitialized. Each tile has `marginRows` rows of zeros above and below, as a convolution's
    /// padding.
    Sequence(Tape& tape, Index rows, Index marginRows);
    Sequence(const Sequence&) = delete;
    Sequence& operator=(const Sequence&) = delete;
    ~Sequence();

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index marginRows() const { return marginRows_; }
    [[nodiscard]] TileMap getTile(Index index) { return mapTile(values_.data() + getOffset(index), rows_); }

    /// The gradient is zero until a layer adds to it. The first call allocates it, so it is not thread-safe.
    [[nodiscard]] TileMap getGradient(Index index);

    /// Adds the gradient of `other`, which has the same shape and no longer needs it.
    void takeGradient(Sequence& other);

private:
    [[nodiscard]] Index getTileSize() const { return kernels::getTileSize(rows_ + 2 * marginRows_); }
    [[nodiscard]] Index getOffset(Index index) const { return index * getTileSize() + marginRows_ * tileFrames; }

    Tape& tape_;
    Index rows_;
    Index marginRows_;
    kernels::Buffer values_;
    kernels::Buffer gradient_;
};

using SequencePtr = std::shared_ptr<Sequence>;

/// The state of one pass through a network. It reuses its memory from one pass to the next.
class Tape {
public:
    /// Starts a pass. A frame whose value in `frameWeights` is 0 is invisible to its neighbors, like one outside the
    /// recording. With `gradients`, which has the shapes of the weights, the layers record their backward passes.
    void beginPass(const PackedWeights& weights, const RowVector& frameWeights, Weights* gradients,
                   const TaskContext& taskContext);

    [[nodiscard]] Index tileCount() const { return frameWeights_.size() / tileFrames; }
    [[nodiscard]] const float* getFrameWeights(Index tile) const { return frameWeights_.data() + tile * tileFrames; }
    [[nodiscard]] const PackedWeights& getWeights() const { return *weights_; }
    [[nodiscard]] const RowMatrix& getArray(const std::string& name) const { return weights_->arrays.at(name); }
    [[nodiscard]] RowMatrix& getGradient(const std::string& name) const { return gradients_->at(name); }

    [[nodiscard]] SequencePtr makeSequence(Index rows, Index marginRows = 0);
    [[nodiscard]] SequencePtr readSequence(const Matrix& frames);

    /// Runs in parallel, unless the pass is recorded: training runs its examples in parallel instead.
    void forEachIndex(Index count, const std::function<void(Index)>& body) const;
    void forEachTile(const std::function<void(Index)>& body) const { forEachIndex(tileCount(), body); }

    /// Records a layer's backward pass, which adds one tile's derivatives to its inputs' and weights' gradients.
    /// `finish` runs after the last tile, unless it is empty.
    void record(std::function<void(Index)> backpropagateTile, std::function<void()> finish = {});

    [[nodiscard]] bool isRecording() const { return gradients_ != nullptr; }

    /// Runs the recorded passes in reverse order, and forgets them.
    void backpropagate();

private:
    friend class Sequence;

    struct Record {
        std::function<void(Index)> backpropagateTile;
        std::function<void()> finish;
    };

    kernels::Buffer acquireBuffer(Index size);
    void releaseBuffer(kernels::Buffer buffer);

    const PackedWeights* weights_ = nullptr;
    Weights* gradients_ = nullptr;
    TaskContext taskContext_;
    RowVector frameWeights_;
    std::map<Index, std::vector<kernels::Buffer>> freeBuffers_; ///< by size
    std::vector<Record> records_; ///< declared last, because the sequences that they own return their buffers
};

} // namespace sunder::learning
