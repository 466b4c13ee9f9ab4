#include "core/methods/universal/features.h"

#include "core/nmf/kernels/elementwise.h"

#include <algorithm>
#include <ranges>

// Statistics over time are cascades of shifted additions, because a running sum would make a frame's rounding depend on
// its offset in a block.
namespace sunder::universal {
namespace {

/// One value for each frame.
using Series = Eigen::Array<float, 1, Eigen::Dynamic>;

/// A frame this far below its neighbors is digital silence, or a resampler's rounding errors in it.
constexpr float silenceThreshold = 1e-5F;

/// Added to each bin, relative to the mean bin around the frame, so that empty bands have finite contrasts.
constexpr float magnitudeFloor = 1e-5F;

constexpr float smallestLevel = 1e-20F;
constexpr float largestLevel = 1e30F;

/// Combines each frame with those at each of `distances` on both sides.
Series combineNeighbors(const Series& series, std::initializer_list<Index> distances, const auto& combine) {
    Series result = series;
    for (const Index distance : distances) {
        const Index count = std::max<Index>(series.size() - distance, 0);
        result.head(count) = combine(result.head(count), series.tail(count));
        result.tail(count) = combine(result.tail(count), series.head(count));
    }
    return result;
}

Series sumNeighbors(const Series& series, std::initializer_list<Index> distances) {
    return combineNeighbors(series, distances, std::plus());
}

Series minimizeNeighbors(const Series& series, std::initializer_list<Index> distances) {
    return combineNeighbors(series, distances, [](const auto& left, const auto& right) { return left.min(right); });
}

/// The radii of a running sum: 2, 7, 31 and 125 frames.
enum Radius : std::uint8_t { ShortRadius, MediumRadius, HalfSecondRadius, TwoSecondRadius, RadiusCount };

using RunningValues = std::array<Series, RadiusCount>;

RunningValues computeRunningSums(const Series& series, Radius largest) {
    RunningValues sums{sumNeighbors(series, {1, 2})};
    if (largest >= HalfSecondRadius) {
        sums[MediumRadius] = sumNeighbors(sums[ShortRadius], {5});
        sums[HalfSecondRadius] = sumNeighbors(sums[MediumRadius], {12, 24});
    }
    if (largest == TwoSecondRadius) {
        sums[TwoSecondRadius] = sumNeighbors(sums[HalfSecondRadius], {47, 94});
    }
    return sums;
}

/// Running means that skip silent frames. A silent frame that has no other neighbors keeps its own value.
class WeightedMeans {
public:
    explicit WeightedMeans(Series weights) : weights_(std::move(weights)) {
        for (const auto& [radius, sum] : std::views::enumerate(computeRunningSums(weights_, TwoSecondRadius))) {
            isolated_[radius] = 1 - sum.min(1);
            inverseSums_[radius] = sum.max(1).inverse();
        }
    }

    /// Returns the means for the radii up to `largest`.
    [[nodiscard]] RunningValues compute(const Series& series, Radius largest) const {
        RunningValues means = computeRunningSums(series * weights_, largest);
        for (int radius = 0; radius <= largest; ++radius) {
            means[radius] = means[radius] * inverseSums_[radius] + series * isolated_[radius];
        }
        return means;
    }

private:
    Series weights_;
    RunningValues isolated_;
    RunningValues inverseSums_;
};

Series applyElementwiseKernel(void (*kernel)(const float*, kernels::Size, float*), const Series& series) {
    Series padded(kernels::roundUp(series.size(), kernels::maxLaneCount));
    padded << series, Series::Ones(padded.size() - series.size());
    kernel(padded.data(), padded.size(), padded.data());
    padded.conservativeResize(series.size());
    return padded;
}

Series computeLogarithms(const Series& series) {
    return applyElementwiseKernel(kernels::computeLogarithms, series);
}

Series computeNeighborLevels(const Series& levels) {
    constexpr float termCount = 5 * 3 * 5;
    return computeRunningSums(levels, HalfSecondRadius)[HalfSecondRadius] / termCount + smallestLevel;
}

void writeRow(const Series& series, Index row, learning::Sequence& sequence) {
    for (Index tile = 0; tile < countTiles(series.size()); ++tile) {
        // Frames past the end have no effect, but must be valid input.
        const Index count = countFramesInTile(tile, series.size());
        sequence.getTile(tile).row(row) << series.segment(tile * tileFrames, count),
            Series::Constant(tileFrames - count, series[series.size() - 1]);
    }
}

/// What the bands of a recording have in common.
struct SharedSeries {
    Series floors; ///< the magnitude floor, summed over the bins
    Series inverseLevels;
    Series logLongLevels;
    Series silencePenalty; ///< keeps silent frames out of a minimum
    Series ceilings;       ///< replace the penalty in a silent frame's own minimum
    WeightedMeans means;
};

void computeBandFeatures(const SharedSeries& shared, const RowMatrix& bands, Index band, Features& features) {
    const float binFraction = static_cast<float>(getBandWidth(band)) / binCount;
    const Series X = bands.row(band).array() + binFraction * shared.floors;
    const Series logX = computeLogarithms(X);
    writeRow(X * shared.inverseLevels, band, *features.X);
    const auto writeInput = [&](Index input, const Series& values) {
        writeRow(values, band * MaskInputCount + input, *features.maskInputs);
    };

    const Series smoothed = shared.means.compute(X, ShortRadius)[ShortRadius] + shared.silencePenalty;
    std::array<Series, 2> minima;
    minima[0] = minimizeNeighbors(minimizeNeighbors(minimizeNeighbors(smoothed, {2}), {6}), {12, 23});
    minima[1] = minimizeNeighbors(minima[0], {62});
    for (const auto& [index, minimum] : std::views::enumerate(minima)) {
        const Series finiteMinimum = minimum.min(shared.ceilings);
        const Series estimate = shared.means.compute(finiteMinimum, HalfSecondRadius)[HalfSecondRadius];
        writeRow(estimate * shared.inverseLevels, band, *features.noiseEstimates[index]);
        writeInput(NoiseContrast + index, 0.5F * (logX - computeLogarithms(estimate)) - 0.5F);
    }

    const RunningValues logMeans = shared.means.compute(logX, TwoSecondRadius);
    const Series geometricMean = applyElementwiseKernel(kernels::computeExponentials, logMeans[TwoSecondRadius]);
    writeRow(geometricMean * shared.inverseLevels, band, *features.noiseEstimates[2]);
    writeInput(NoiseContrast + 2, 0.5F * (logX - logMeans[TwoSecondRadius]));
    writeInput(LevelContrast, 0.5F * (logX - shared.logLongLevels + (1 - std::log(binFraction))));
    writeInput(ShortContrast, logX - logMeans[ShortRadius]);
    writeInput(MediumContrast, logX - logMeans[MediumRadius]);
}

} // namespace

RowVector computeFrameLevels(const RowMatrix& bands) {
    RowVector levels = RowVector::Zero(bands.cols());
    for (const auto& band : bands.rowwise()) {
        levels += band;
    }
    return levels;
}

RowVector computeFrameWeights(const RowMatrix& bands) {
    const Series levels = computeFrameLevels(bands);
    return (levels > silenceThreshold * computeNeighborLevels(levels)).cast<float>();
}

Features computeFeatures(learning::Tape& tape, const RowMatrix& bands) {
    Series levels = computeFrameLevels(bands);
    const Series floors = magnitudeFloor * computeNeighborLevels(levels);
    levels += floors;
    const Series weights = Series::Map(tape.getFrameWeights(0), levels.size());
    const WeightedMeans means(weights);
    const SharedSeries shared{.floors = floors,
                              .inverseLevels = levels.inverse(),
                              .logLongLevels = means.compute(computeLogarithms(levels), TwoSecondRadius).back(),
                              .silencePenalty = (1 - weights) * largestLevel,
                              .ceilings = weights * largestLevel + levels,
                              .means = means};

    Features features{.levels = levels,
                      .X = tape.makeSequence(bandCount),
                      .maskInputs = tape.makeSequence(bandCount * MaskInputCount)};
    std::ranges::generate(features.noiseEstimates, [&] { return tape.makeSequence(bandCount); });
    tape.forEachIndex(bandCount, [&](Index band) { computeBandFeatures(shared, bands, band, features); });
    return features;
}

} // namespace sunder::universal
