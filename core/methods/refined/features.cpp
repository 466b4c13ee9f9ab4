#include "core/methods/refined/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

// Sums and logarithms use an aligned copy of each frame. Eigen splits its loops by address alignment, and rounding must
// be independent of the frame's offset in a block.
namespace sunder::refined {
namespace {

constexpr Index maxBandCount = 40;
constexpr Index contextSegmentCount = 5;
constexpr Index localMeanCount = BandNoiseFloor;

Index countBands(Index bins) {
    return std::min(bins, maxBandCount);
}

/// Bandwidth increases with frequency, approximately as on the mel scale.
std::vector<Index> computeBandEdges(Index bins) {
    const Index count = countBands(bins);
    std::vector<Index> edges{0};
    for (Index band = 1; band <= count; ++band) {
        const double fraction = (std::pow(13, static_cast<double>(band) / static_cast<double>(count)) - 1) / 12;
        edges.push_back(std::clamp<Index>(std::llround(fraction * static_cast<double>(bins)), edges.back() + 1,
                                          bins - (count - band)));
    }
    return edges;
}

Matrix computeBandSums(const Matrix& V) {
    const Index count = countBands(V.rows());
    const std::vector<Index> edges = computeBandEdges(V.rows());
    Matrix bands(count, V.cols());
    Vector frame;
    for (Index t = 0; t < V.cols(); ++t) {
        frame = V.col(t);
        for (Index band = 0; band < count; ++band) {
            bands(band, t) = frame.segment(edges[band], edges[band + 1] - edges[band]).sum();
        }
    }
    return bands;
}

Matrix computeMeanAtOffsets(const Matrix& frames, std::initializer_list<Index> offsets,
                            const TaskContext& taskContext) {
    Matrix mean(frames.rows(), frames.cols());
    for (Index t = 0; t < frames.cols(); ++t) {
        taskContext.throwIfCancelled();
        mean.col(t).setZero();
        for (const Index offset : offsets) {
            mean.col(t) += frames.col(std::clamp<Index>(t + offset, 0, frames.cols() - 1));
        }
        mean.col(t) *= 1 / static_cast<float>(offsets.size());
    }
    return mean;
}

/// Returns the means over 2, 7 and 31 frames on each side. Each is computed from the previous one.
std::array<Matrix, localMeanCount> computeRunningMeans(const Matrix& frames, const TaskContext& taskContext) {
    std::array<Matrix, localMeanCount> means;
    means[0] = computeMeanAtOffsets(frames, {-2, -1, 0, 1, 2}, taskContext);
    means[1] = computeMeanAtOffsets(means[0], {-5, 0, 5}, taskContext);
    means[2] = computeMeanAtOffsets(means[1], {-24, -12, 0, 12, 24}, taskContext);
    return means;
}

Matrix computeMinimumAtOffsets(const Matrix& frames, std::initializer_list<Index> offsets) {
    Matrix minimum = frames;
    for (Index t = 0; t < frames.cols(); ++t) {
        for (const Index offset : offsets) {
            minimum.col(t) = minimum.col(t).cwiseMin(frames.col(std::clamp<Index>(t + offset, 0, frames.cols() - 1)));
        }
    }
    return minimum;
}

/// Returns the log ratio of each row's noise floor to its long mean, clamped at -50 dB. The noise floor is the larger
/// of the minimum short means before and after the frame, so that leading silence or a dropout is not classified as
/// clean speech.
Matrix computeNoiseFloors(const std::array<Matrix, localMeanCount>& means) {
    const Matrix localMinimum =
        computeMinimumAtOffsets(computeMinimumAtOffsets(means[ShortLocalMean], {-2, 2}), {-6, 6});
    const Matrix minimum = computeMinimumAtOffsets(localMinimum, {-50, -33, -17})
                               .cwiseMax(computeMinimumAtOffsets(localMinimum, {17, 33, 50}));
    return minimum.binaryExpr(means[LongLocalMean], [](float low, float mean) {
        return std::log(std::max(low / std::max(mean, std::numeric_limits<float>::min()), 0.00316F));
    });
}

/// Returns the L2 norm of each frame.
Matrix computeFrameNorms(const Matrix& V) {
    Matrix norms(1, V.cols());
    Eigen::VectorXd frame;
    for (Index t = 0; t < V.cols(); ++t) {
        frame = V.col(t).cast<double>();
        norms(t) = static_cast<float>(frame.norm());
    }
    return norms;
}

} // namespace

Index countContextFeatureRows(Index bins) {
    return localMeanCount * bins + countBands(bins) + 1;
}

FeatureRowTable makeFeatureRowTable(Index bins) {
    FeatureRowTable rows(ContextFeatureCount, bins);
    const std::vector<Index> edges = computeBandEdges(bins);
    for (Index band = 0; band < countBands(bins); ++band) {
        for (Index bin = edges[band]; bin < edges[band + 1]; ++bin) {
            rows.col(bin) << bin, bins + bin, 2 * bins + bin, localMeanCount * bins + band,
                countContextFeatureRows(bins) - 1;
        }
    }
    return rows;
}

Index countInputRows(Index bins) {
    return bins + contextSegmentCount * countBands(bins);
}

Features computeFeatures(const Matrix& V, const TaskContext& taskContext) {
    const Matrix bands = computeBandSums(V);
    const auto bandMeans = computeRunningMeans(bands, taskContext);
    const Matrix& longBandMeans = bandMeans[LongLocalMean];
    Features features{.inputs = Matrix(countInputRows(V.rows()), V.cols()),
                      .contextFeatures = Matrix(countContextFeatureRows(V.rows()), V.cols())};
    features.inputs << V, computeMeanAtOffsets(bands, {-6, -5, -4, -3}, taskContext),
        computeMeanAtOffsets(bands, {-2, -1}, taskContext), computeMeanAtOffsets(bands, {1, 2}, taskContext),
        computeMeanAtOffsets(bands, {3, 4, 5, 6}, taskContext), longBandMeans;

    Matrix logs(V.rows(), V.cols());
    Vector frame;
    const std::vector<Index> edges = computeBandEdges(V.rows());
    for (Index t = 0; t < V.cols(); ++t) {
        taskContext.throwIfCancelled();
        frame = V.col(t);
        for (Index band = 0; band < longBandMeans.rows(); ++band) {
            // An offset 30 dB below the band's long mean keeps silent frames from dominating the log means.
            const Index width = edges[band + 1] - edges[band];
            frame.segment(edges[band], width).array() += 0.03F * longBandMeans(band, t) / static_cast<float>(width);
        }
        frame = frame.array().max(std::numeric_limits<float>::min()).log();
        logs.col(t) = frame;
    }
    const auto means = computeRunningMeans(logs, taskContext);
    // A noise floor within 9 dB of the mean indicates only that noise is present, so it maps to 0.
    const Matrix broadbandFloor =
        (computeNoiseFloors(computeRunningMeans(computeFrameNorms(V), taskContext)).array() + 1).min(0);
    features.contextFeatures << means[ShortLocalMean] - logs, means[MediumLocalMean] - logs,
        means[LongLocalMean] - logs, computeNoiseFloors(bandMeans), broadbandFloor;
    return features;
}

Matrix makeStationaryInputs(const Matrix& spectra) {
    Matrix inputs(countInputRows(spectra.rows()), spectra.cols());
    inputs << spectra, computeBandSums(spectra).replicate(contextSegmentCount, 1);
    return inputs;
}

} // namespace sunder::refined
