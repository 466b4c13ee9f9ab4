#include "core/nmf/tiles.h"

#include "core/base/parallel.h"
#include "core/nmf/kernels/elementwise.h"
#include "core/nmf/options.h"

#include <algorithm>

namespace sunder {

bool usesBfloat16(Precision precision) {
    return precision == Precision::Fastest && kernels::hasBfloat16();
}

OwnedTile::OwnedTile(Index rows) : rows_(rows), buffer_(kernels::getTileSize(rows)) {
    std::fill_n(buffer_.data(), buffer_.size(), 0.0F);
}

void readTile(const Matrix& matrix, Index index, float* tile) {
    std::array<const float*, tileFrames> columns{};
    const Index frameCount = countFramesInTile(index, matrix.cols());
    for (Index frame = 0; frame < tileFrames; ++frame) {
        columns[frame] = matrix.col(index * tileFrames + std::min(frame, frameCount - 1)).data();
    }
    kernels::gatherFrames(columns.data(), matrix.rows(), tile);
    mapTile(tile, matrix.rows()).rightCols(tileFrames - frameCount).setZero();
}

void OwnedTile::gather(const std::array<const float*, tileFrames>& columns) {
    kernels::gatherFrames(columns.data(), rows_, data());
}

void writeTile(const float* tile, Index index, Matrix& matrix) {
    kernels::scatterFrames({tile, matrix.rows()}, countFramesInTile(index, matrix.cols()),
                           matrix.col(index * tileFrames).data());
}

OuterProductAccumulator::OuterProductAccumulator(Index rows, Index columns)
    : columns_(columns), buffer_(kernels::getPaddedRowCount(rows) * kernels::getAccumulatorStride(columns)) {
    clear();
}

void OuterProductAccumulator::clear() {
    std::fill_n(buffer_.data(), buffer_.size(), 0.0F);
}

const OuterProductAccumulator&
OuterProductAccumulator::reduceAccumulators(std::span<OuterProductAccumulator* const> parts,
                                            const TaskContext& taskContext) {
    constexpr Index floatsPerTask = 1 << 17;
    const Index size = parts.front()->buffer_.size();
    const Index sliceSize =
        kernels::roundUp(std::max<Index>(floatsPerTask / std::ssize(parts), 1), kernels::maxLaneCount);
    parallelFor((size + sliceSize - 1) / sliceSize, [&](Index task) {
        taskContext.throwIfCancelled();
        const Index first = task * sliceSize;
        for (OuterProductAccumulator* part : parts.subspan(1)) {
            kernels::addArrays(part->data() + first, std::min(sliceSize, size - first), parts.front()->data() + first);
        }
    });
    return *parts.front();
}

void PackedDictionary::pack(const RowMatrix& W, const RowVector& penalties, bool bfloat16) {
    kernels::pack(makeMatrixView(W), bfloat16, packed_.W);
    kernels::pack(makeMatrixView(W).transposed(), bfloat16, packed_.transposedW);
    inverseDenominator_.setZero(kernels::getPaddedRowCount(W.cols()));
    auto sums = inverseDenominator_.head(W.cols());
    for (const auto& row : W.rowwise()) {
        sums += row;
    }
    sums = (sums + penalties).array().max(kernels::factorEpsilon).inverse();
    packed_.inverseDenominator = inverseDenominator_.data();
}

void initializeActivations(float* tile, Index rank, Index firstFrame, const Random& random) {
    std::fill(tile + rank * tileFrames, tile + kernels::getTileSize(rank), 0.0F);
    for (Index frame = 0; frame < tileFrames; ++frame) {
        Random generator = random.fork(firstFrame + frame);
        // Each 64-bit random number yields four 16-bit initial values in (0, 1].
        std::uint64_t bits = 0;
        for (Index basis = 0; basis < rank; ++basis, bits >>= 16U) {
            bits = basis % 4 == 0 ? generator.nextUint64() : bits;
            tile[basis * tileFrames + frame] = static_cast<float>(static_cast<int>(bits & 0xffffU) + 1) * 0x1p-16F;
        }
    }
}

} // namespace sunder
