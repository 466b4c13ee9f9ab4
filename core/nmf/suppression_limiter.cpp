#include "core/nmf/suppression_limiter.h"

#include "core/base/parallel.h"
#include "core/nmf/tiles.h"

#include <algorithm>

namespace sunder {

void limitSuppression(const Matrix& V, Matrix& mask, double threshold, const TaskContext& taskContext) {
    const auto forEachFrame = [&](const auto& visit) {
        parallelFor(countTiles(V.cols()), [&](Index tile) {
            taskContext.throwIfCancelled();
            for (Index frame = 0; frame < countFramesInTile(tile, V.cols()); ++frame) {
                visit(tile * tileFrames + frame);
            }
        });
    };

    // Sums use an aligned copy of each frame, so that rounding is independent of the frame's offset in a block.
    Eigen::Array2Xd powers(2, V.cols());
    forEachFrame([&](Index t) {
        Eigen::VectorXd frame = V.col(t).cast<double>();
        powers(0, t) = frame.squaredNorm();
        frame.array() *= 1 - mask.col(t).cast<double>().array();
        powers(1, t) = frame.squaredNorm();
    });
    forEachFrame([&](Index t) {
        Eigen::Array2d localPowers = Eigen::Array2d::Zero();
        for (Index neighbor = std::max<Index>(t - limiterContextFrames, 0);
             neighbor < std::min(t + limiterContextFrames + 1, V.cols()); ++neighbor) {
            localPowers +=
                static_cast<double>(limiterContextFrames + 1 - std::abs(neighbor - t)) * powers.col(neighbor);
        }
        const double totalPower = localPowers[0];
        const double removedPower = localPowers[1];
        if (totalPower > 0) {
            const auto restoredFraction =
                static_cast<float>(threshold * totalPower / (removedPower + threshold * totalPower));
            mask.col(t).array() += restoredFraction * (1 - mask.col(t).array());
        }
    });
}

} // namespace sunder
