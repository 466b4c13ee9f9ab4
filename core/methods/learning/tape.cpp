#include "core/methods/learning/tape.h"

#include "core/base/parallel.h"
#include "core/nmf/kernels/elementwise.h"

#include <algorithm>

namespace sunder::learning {

Sequence::Sequence(Tape& tape, Index rows, Index marginRows)
    : tape_(tape), rows_(rows), marginRows_(marginRows), values_(tape.acquireBuffer(tape.tileCount() * getTileSize())) {
    for (Index index = 0; index < tape.tileCount(); ++index) {
        float* tile = values_.data() + index * getTileSize();
        std::fill_n(tile, marginRows * tileFrames, 0.0F);
        std::fill(tile + (marginRows + rows) * tileFrames, tile + getTileSize(), 0.0F);
    }
}

Sequence::~Sequence() {
    tape_.releaseBuffer(std::move(values_));
    tape_.releaseBuffer(std::move(gradient_));
}

TileMap Sequence::getGradient(Index index) {
    if (gradient_.data() == nullptr) {
        gradient_ = tape_.acquireBuffer(values_.size());
        std::fill_n(gradient_.data(), gradient_.size(), 0.0F);
    }
    return mapTile(gradient_.data() + getOffset(index), rows_);
}

void Sequence::takeGradient(Sequence& other) {
    if (gradient_.data() == nullptr && marginRows_ == other.marginRows_) {
        std::swap(gradient_, other.gradient_);
        return;
    }
    for (Index index = 0; index < tape_.tileCount(); ++index) {
        kernels::addArrays(other.getGradient(index).data(), rows_ * tileFrames, getGradient(index).data());
    }
}

void Tape::beginPass(const PackedWeights& weights, const RowVector& frameWeights, Weights* gradients,
                     const TaskContext& taskContext) {
    records_.clear();
    weights_ = &weights;
    gradients_ = gradients;
    taskContext_ = taskContext;
    frameWeights_.setZero(countTiles(frameWeights.size()) * tileFrames);
    frameWeights_.head(frameWeights.size()) = frameWeights;
}

SequencePtr Tape::makeSequence(Index rows, Index marginRows) {
    return std::make_shared<Sequence>(*this, rows, marginRows);
}

SequencePtr Tape::readSequence(const Matrix& frames) {
    SequencePtr sequence = makeSequence(frames.rows());
    forEachTile([&](Index tile) { readTile(frames, tile, sequence->getTile(tile).data()); });
    return sequence;
}

void Tape::forEachIndex(Index count, const std::function<void(Index)>& body) const {
    const Index indicesPerTask = isRecording() ? count : 2;
    parallelFor((count + indicesPerTask - 1) / indicesPerTask, [&](Index task) {
        taskContext_.throwIfCancelled();
        for (Index index = task * indicesPerTask; index < std::min((task + 1) * indicesPerTask, count); ++index) {
            body(index);
        }
    });
}

void Tape::record(std::function<void(Index)> backpropagateTile, std::function<void()> finish) {
    if (isRecording()) {
        records_.push_back({std::move(backpropagateTile), std::move(finish)});
    }
}

void Tape::backpropagate() {
    for (; !records_.empty(); records_.pop_back()) {
        const Record& record = records_.back();
        forEachTile(record.backpropagateTile);
        if (record.finish) {
            record.finish();
        }
    }
}

kernels::Buffer Tape::acquireBuffer(Index size) {
    // The buffer that was released last is the most likely to be in the cache.
    std::vector<kernels::Buffer>& buffers = freeBuffers_[size];
    if (buffers.empty()) {
        return kernels::Buffer(size);
    }
    kernels::Buffer buffer = std::move(buffers.back());
    buffers.pop_back();
    return buffer;
}

void Tape::releaseBuffer(kernels::Buffer buffer) {
    if (buffer.data() != nullptr) {
        freeBuffers_[buffer.size()].push_back(std::move(buffer));
    }
}

} // namespace sunder::learning
