#include "core/features/lessons/toy_problems.h"

#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "core/nmf/factorization.h"
#include "core/nmf/training.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace sunder {
namespace {

constexpr int toyPointCount = 40;
constexpr double radiansPerDegree = std::numbers::pi / 180;

/// A point whose relative error is below this counts as inside the cone. It corresponds to about half a degree.
constexpr double insideErrorThreshold = 3e-5;

Matrix makeRandomFactor(Index rows, Index columns, Random random) {
    Matrix factor(rows, columns);
    // Values have one decimal, so that a student can verify the first update by hand.
    std::ranges::generate(factor.reshaped(), [&] { return static_cast<float>(5 + random.nextInt(16)) / 10; });
    return factor;
}

Vector makeUnitVector(double degrees) {
    const auto radians = static_cast<float>(degrees * radiansPerDegree);
    return Vector{{std::cos(radians), std::sin(radians)}};
}

Eigen::ArrayXf computeAnglesDegrees(const Matrix& bases) {
    return bases.row(1).binaryExpr(
        bases.row(0), [](float y, float x) { return static_cast<float>(std::atan2(y, x) / radiansPerDegree); });
}

Matrix makeSectorPoints(double fromDegrees, double toDegrees, Random random) {
    Matrix points(2, toyPointCount);
    for (int index = 0; index < toyPointCount; ++index) {
        points.col(index) = makeUnitVector(std::lerp(fromDegrees, toDegrees, index / (toyPointCount - 1.0))) *
                            static_cast<float>(random.nextUniform(0.35, 0.9));
    }
    return points;
}

Matrix trainToyBases(const SourceFrames& frames, Source source, double lambda, const TrainingOptions& options,
                     const TaskContext& taskContext = {}) {
    return trainCre(frames, source, lambda, {.options = options, .taskContext = taskContext}).bases;
}

} // namespace

ToyUpdate computeToyUpdate(int update, std::uint32_t seed) {
    const Random random(seed);
    ToyUpdate toy{.V = Matrix{{6, 4, 2, 7}, {4, 4, 4, 6}, {2, 5, 8, 6}}};
    Matrix W = makeRandomFactor(3, 2, random.fork(0));
    Matrix H = makeRandomFactor(2, 4, random.fork(1));
    const auto recordCost = [&] {
        toy.costs.push_back(computeDivergenceMap(toy.V, reconstructSpectrogram(W, H)).sum());
    };
    recordCost();
    for (int index = 1; index <= update; ++index) {
        toy.W = W;
        toy.H = H;
        toy.updatesW = index % 2 == 0;
        toy.updated = toy.updatesW ? W = updateDictionary(toy.V, W, H) : H = updateActivations(toy.V, W, H);
        recordCost();
    }
    toy.product = toy.W * toy.H;
    toy.ratio = toy.V.cwiseQuotient(toy.product);
    const auto multiplyByFixedFactor = [&](const Matrix& X) -> Matrix {
        return toy.updatesW ? Matrix(X * toy.H.transpose()) : Matrix(toy.W.transpose() * X);
    };
    toy.numerator = multiplyByFixedFactor(toy.ratio);
    toy.denominator = multiplyByFixedFactor(Matrix::Ones(toy.V.rows(), toy.V.cols()));
    return toy;
}

Matrix makeConePoints(int dimensions) {
    Random random(7);
    if (dimensions == 2) {
        return makeSectorPoints(20, 70, random);
    }
    const Matrix corners{{0.72F, 0.14F, 0.16F}, {0.12F, 0.72F, 0.14F}, {0.16F, 0.14F, 0.70F}};
    Matrix weights(3, toyPointCount);
    std::ranges::generate(weights.reshaped(), [&] { return static_cast<float>(-std::log(1 - random.nextUniform())); });
    return corners * weights * weights.colwise().sum().cwiseInverse().asDiagonal();
}

Matrix makeNarrowBases(int dimensions, int count) {
    Matrix bases(dimensions, count);
    for (int basis = 0; basis < count; ++basis) {
        if (dimensions == 2) {
            bases.col(basis) = makeUnitVector(45 + 12 * (basis - (count - 1) / 2.0));
            continue;
        }
        for (int axis = 0; axis < 3; ++axis) {
            bases(axis, basis) =
                static_cast<float>(1 + 0.6 * std::cos(2 * std::numbers::pi * (axis / 3.0 - 1.0 * basis / count)));
        }
        bases.col(basis).normalize();
    }
    return bases;
}

Matrix learnBases(const Matrix& points, int count) {
    const TiledSpectrogram frames(points);
    return trainToyBases({frames, frames}, Source::Speech, 0, {.rank = count, .iterations = 2000});
}

ConeFit fitCone(const Matrix& points, const Matrix& bases) {
    ConeFit fit{.reconstruction = reconstructSpectrogram(bases, inferActivations(points, bases, {.iterations = 3000}))};
    fit.error = computeRelativeError(points, fit.reconstruction);
    fit.isInside.resize(points.cols());
    for (Index point = 0; point < points.cols(); ++point) {
        fit.isInside[point] =
            computeRelativeError(points.col(point), fit.reconstruction.col(point)) < insideErrorThreshold;
    }
    return fit;
}

TwoCones trainTwoCones(double lambda) {
    TwoCones cones{.points = {makeSectorPoints(10, 52, Random(1)), makeSectorPoints(38, 80, Random(2))}};
    const TiledSpectrogram speech(cones.points.speech);
    const TiledSpectrogram noise(cones.points.noise);
    for (const Source source : bothSources) {
        cones.bases[source] = trainToyBases({speech, noise}, source, lambda, {.rank = 2, .iterations = 1000});
        cones.selfFit[source] = fitCone(cones.points[source], cones.bases[source]);
        cones.crossFit[source] = fitCone(cones.points[getOtherSource(source)], cones.bases[source]);
    }
    cones.overlapDegrees =
        computeAnglesDegrees(cones.bases.speech).maxCoeff() - computeAnglesDegrees(cones.bases.noise).minCoeff();
    return cones;
}

SoundFactorization factorizeSound(ClipPtr sound, int rank, std::uint32_t seed, const TaskContext& taskContext) {
    SoundFactorization factorization{.spectrum = Stft(512).forward(sound->samples, taskContext)};
    factorization.sound = std::move(sound);
    factorization.V = computeMagnitudes(factorization.spectrum);
    const TiledSpectrogram frames(factorization.V);
    const Matrix W = trainToyBases({frames, frames}, Source::Speech, 0, {.rank = rank, .iterations = 200, .seed = seed},
                                   taskContext);
    const Matrix H = inferActivations(factorization.V, W, {.iterations = 100, .seed = seed}, 0, taskContext);

    std::vector<int> order(rank);
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, {}, [&](int component) {
        const Vector row = H.row(component);
        const float half = row.maxCoeff() / 2;
        return std::ranges::find_if(row, [half](float value) { return value >= half; }) - row.begin();
    });
    factorization.W = W(Eigen::all, order);
    factorization.H = H(order, Eigen::all);
    factorization.error =
        computeRelativeError(factorization.V, reconstructSpectrogram(factorization.W, factorization.H, taskContext));
    return factorization;
}

Track sumComponents(const SoundFactorization& factorization, int first, int count, const TaskContext& taskContext) {
    return resynthesizeWithPhase(factorization.spectrum, factorization.sound->samples.size(),
                                 reconstructSpectrogram(factorization.W.middleCols(first, count),
                                                        factorization.H.middleRows(first, count), taskContext),
                                 taskContext);
}

} // namespace sunder
