#include "core/nmf/tiled_spectrogram.h"

#include "core/base/parallel.h"
#include "core/nmf/kernels/elementwise.h"
#include "core/nmf/tiles.h"

namespace sunder {

TiledSpectrogram::TiledSpectrogram(Index binCount, Index frameCount, const std::function<void(Index, float*)>& fill,
                                   const TaskContext& taskContext)
    : binCount_(binCount), frameCount_(frameCount), tiles_(tileCount() * kernels::getTileSize(binCount)),
      tileSums_(tileCount()) {
    const auto mapTile = [&](Index index) {
        return TileMap(tiles_.data() + index * kernels::getTileSize(binCount), kernels::getPaddedRowCount(binCount),
                       tileFrames);
    };
    parallelFor(tileCount(), [&](Index index) {
        taskContext.throwIfCancelled();
        Matrix columns = Matrix::Zero(kernels::getPaddedRowCount(binCount), tileFrames);
        for (Index frame = 0; frame < countFramesInTile(index, frameCount); ++frame) {
            fill(index * tileFrames + frame, columns.col(frame).data());
        }
        std::array<const float*, tileFrames> columnPointers{};
        for (Index frame = 0; frame < tileFrames; ++frame) {
            columnPointers[frame] = columns.col(frame).data();
        }
        kernels::gatherFrames(columnPointers.data(), columns.rows(), mapTile(index).data());
        tileSums_[index] = columns.colwise().sum().cast<double>().sum();
    });
    const double total = tileSums_.sum();
    silent_ = total <= 0;
    const double scale = silent_ ? 1 : static_cast<double>(binCount * frameCount) / total;
    tileSums_ *= scale;
    parallelFor(tileCount(), [&](Index index) {
        taskContext.throwIfCancelled();
        mapTile(index) *= static_cast<float>(scale);
    });
}

TiledSpectrogram::TiledSpectrogram(const Matrix& V)
    : TiledSpectrogram(V.rows(), V.cols(),
                       [&](Index frame, float* column) { Vector::Map(column, V.rows()) = V.col(frame); }) {}

Index TiledSpectrogram::tileCount() const {
    return countTiles(frameCount_);
}

const float* TiledSpectrogram::tile(Index index) const {
    return tiles_.data() + index * kernels::getTileSize(binCount_);
}

TiledSpectrogram TiledSpectrogram::sampleFrames(Index maxFrameCount) const {
    const Index subsetSize = std::min(maxFrameCount, frameCount_);
    return {binCount_, subsetSize, [&](Index frame, float* column) {
                const Index sourceFrame = (2 * frame + 1) * frameCount_ / (2 * subsetSize);
                Vector::Map(column, binCount_) =
                    ConstTileMap(tile(sourceFrame / tileFrames), binCount_, tileFrames).col(sourceFrame % tileFrames);
            }};
}

} // namespace sunder
