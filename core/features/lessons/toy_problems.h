#pragma once

#include "core/features/analysis/reconstruction.h"

namespace sunder {

// Toy problems that are small enough to print or plot. They run on the same engine as real problems.

/// One multiplicative update of a 3 x 4 matrix at rank 2, with all intermediate terms.
struct ToyUpdate {
    bool updatesW = false;
    Matrix V, W, H; ///< before the update
    Matrix product;
    Matrix ratio;
    Matrix numerator;
    Matrix denominator;
    Matrix updated;            ///< the engine's new H or W
    std::vector<double> costs; ///< D(V | W H) at the start and after each update, this one included
};

/// `update` is 1-based. Odd updates change H, and even updates change W.
ToyUpdate computeToyUpdate(int update, std::uint32_t seed);

/// Returns points, one per column, inside a cone spanned by `dimensions` bases (2 or 3).
Matrix makeConePoints(int dimensions);

/// Returns `count` bases near the center of makeConePoints(), whose cone contains few of the points.
Matrix makeNarrowBases(int dimensions, int count);

/// Trains `count` bases on `points` with Standard NMF.
Matrix learnBases(const Matrix& points, int count);

struct ConeFit {
    Matrix reconstruction; ///< the best reconstruction of each point from the bases
    std::vector<bool> isInside;
    double error = 0; ///< see computeRelativeError()
};

ConeFit fitCone(const Matrix& points, const Matrix& bases);

/// Two overlapping 2-D point clouds, and the two bases that CRE learns for each.
struct TwoCones {
    PerSource<Matrix> points;
    PerSource<Matrix> bases;
    PerSource<ConeFit> selfFit;
    PerSource<ConeFit> crossFit; ///< the other source's points, fitted with this source's bases
    double overlapDegrees = 0;   ///< negative for a gap
};

TwoCones trainTwoCones(double lambda);

/// A low-rank factorization of a sound, with the components sorted by onset time.
struct SoundFactorization {
    ClipPtr sound;
    ComplexMatrix spectrum;
    Matrix V, W, H;
    double error = 0; ///< see computeRelativeError()
};

SoundFactorization factorizeSound(ClipPtr sound, int rank, std::uint32_t seed, const TaskContext& taskContext = {});

/// Reconstructs the components from `first` to `first + count - 1`, and resynthesizes them with the original phase.
Track sumComponents(const SoundFactorization& factorization, int first, int count, const TaskContext& taskContext = {});

} // namespace sunder
