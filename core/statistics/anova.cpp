#include "core/statistics/anova.h"

#include "core/base/error.h"

#include <boost/math/distributions/fisher_f.hpp>

#include <algorithm>
#include <format>
#include <numeric>

namespace sunder {
namespace {

using AnovaRows = std::vector<std::vector<double>>;

double computeAnovaDotProduct(const std::vector<double>& a, const std::vector<double>& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// Returns the coordinates of the orthogonal projection of `cells` onto the subspace of `term`. They preserve inner
/// products, so they replace a matrix of orthonormal contrasts.
std::vector<double> projectOntoTerm(const std::vector<double>& cells, AnovaTerm term, int firstLevelCount,
                                    int secondLevelCount) {
    std::vector<double> firstMeans(firstLevelCount);
    std::vector<double> secondMeans(secondLevelCount);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        firstMeans[cell / secondLevelCount] += cells[cell] / secondLevelCount;
        secondMeans[cell % secondLevelCount] += cells[cell] / firstLevelCount;
    }
    const double grandMean = std::reduce(firstMeans.begin(), firstMeans.end()) / firstLevelCount;
    if (term == AnovaTerm::Interaction) {
        std::vector<double> residuals = cells;
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            residuals[cell] += grandMean - firstMeans[cell / secondLevelCount] - secondMeans[cell % secondLevelCount];
        }
        return residuals;
    }
    const bool isFirst = term == AnovaTerm::FirstFactor;
    std::vector<double> deviations = isFirst ? firstMeans : secondMeans;
    for (double& value : deviations) {
        value = (value - grandMean) * std::sqrt(isFirst ? secondLevelCount : firstLevelCount);
    }
    return deviations;
}

/// Returns trace((E'E)^2) for the matrix E with `rows`. It equals trace((EE')^2), so the smaller product is used, and
/// neither is stored.
double computeSquaredGramTrace(AnovaRows rows) {
    if (rows.size() > rows.front().size()) {
        AnovaRows columns(rows.front().size(), std::vector<double>(rows.size()));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (std::size_t column = 0; column < columns.size(); ++column) {
                columns[column][row] = rows[row][column];
            }
        }
        rows = std::move(columns);
    }
    double trace = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            const double product = computeAnovaDotProduct(rows[i], rows[j]);
            trace += (i == j ? 1 : 2) * product * product;
        }
    }
    return trace;
}

SphericityCorrection applySphericityCorrection(const AnovaEffect& effect, double epsilon) {
    const boost::math::fisher_f distribution(epsilon * effect.degreesOfFreedom, epsilon * effect.errorDegreesOfFreedom);
    return {epsilon, cdf(complement(distribution, effect.f))};
}

/// Huynh and Feldt (1976): (n d e - 2) / (d (n - 1 - d e)), for n subjects, d degrees of freedom and the
/// Greenhouse-Geisser epsilon e.
double computeHuynhFeldtEpsilon(double epsilon, double degrees, double subjectCount) {
    if (subjectCount == 2) {
        return epsilon; // the formula is 0 / 0, and this is the lower bound 1 / d
    }
    const double denominator = degrees * (subjectCount - 1 - degrees * epsilon);
    return denominator > 0 ? std::min(1.0, (subjectCount * degrees * epsilon - 2) / denominator) : 1;
}

/// `projections` has one row per subject. An error sum of squares up to `roundingLevel` counts as zero.
AnovaEffect testAnovaTerm(AnovaRows projections, AnovaTerm term, int degrees, double roundingLevel) {
    const auto subjectCount = static_cast<int>(projections.size());
    std::vector<double> means(projections.front().size());
    for (const std::vector<double>& row : projections) {
        std::ranges::transform(means, row, means.begin(),
                               [&](double sum, double value) { return sum + value / subjectCount; });
    }
    AnovaEffect effect{.term = term,
                       .degreesOfFreedom = degrees,
                       .errorDegreesOfFreedom = degrees * (subjectCount - 1),
                       .sumOfSquares = subjectCount * computeAnovaDotProduct(means, means)};
    for (std::vector<double>& row : projections) {
        std::ranges::transform(row, means, row.begin(), std::minus());
        effect.errorSumOfSquares += computeAnovaDotProduct(row, row);
    }
    const double error = effect.errorSumOfSquares;
    if (error <= roundingLevel) {
        return effect;
    }
    effect.f = effect.sumOfSquares / error * (subjectCount - 1);
    effect.p = applySphericityCorrection(effect, 1).p;
    effect.partialEtaSquared = effect.sumOfSquares / (effect.sumOfSquares + error);
    // Greenhouse and Geisser (1959): trace(S)^2 / (d trace(S^2)), for the covariance matrix S of the projections.
    const double epsilon = std::min(1.0, error * error / (degrees * computeSquaredGramTrace(std::move(projections))));
    effect.greenhouseGeisser = applySphericityCorrection(effect, epsilon);
    effect.huynhFeldt = applySphericityCorrection(effect, computeHuynhFeldtEpsilon(epsilon, degrees, subjectCount));
    return effect;
}

} // namespace

std::vector<AnovaEffect> computeRepeatedMeasuresAnova(std::span<const std::vector<double>> subjects,
                                                      int firstLevelCount, int secondLevelCount) {
    if (subjects.size() < 2) {
        throw Error(std::format("A repeated-measures ANOVA needs at least 2 subjects, not {}", subjects.size()));
    }
    double totalSumOfSquares = 0;
    for (const std::vector<double>& cells : subjects) {
        if (firstLevelCount < 1 || secondLevelCount < 1 ||
            std::ssize(cells) != 1L * firstLevelCount * secondLevelCount) {
            throw Error(std::format("A subject has {} values, but the design has {} x {} cells", cells.size(),
                                    firstLevelCount, secondLevelCount));
        }
        totalSumOfSquares += computeAnovaDotProduct(cells, cells);
    }
    std::vector<AnovaEffect> effects;
    for (const auto& [term, degrees] : {std::pair{AnovaTerm::FirstFactor, firstLevelCount - 1},
                                        {AnovaTerm::SecondFactor, secondLevelCount - 1},
                                        {AnovaTerm::Interaction, (firstLevelCount - 1) * (secondLevelCount - 1)}}) {
        if (degrees == 0) {
            continue;
        }
        AnovaRows projections;
        for (const std::vector<double>& cells : subjects) {
            projections.push_back(projectOntoTerm(cells, term, firstLevelCount, secondLevelCount));
        }
        // The floor keeps the squares of the sums above the underflow threshold.
        effects.push_back(testAnovaTerm(std::move(projections), term, degrees, 1e-20 * totalSumOfSquares + 1e-100));
    }
    return effects;
}

} // namespace sunder
