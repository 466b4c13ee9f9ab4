#pragma once

#include "core/base/random.h"
#include "core/base/task_context.h"
#include "core/statistics/statistics.h"

#include <optional>
#include <vector>

namespace sunder {

/// A box plot as ITU-R BS.1534-3 section 4.1.2 defines it.
struct RatingBox {
    double median = NAN;
    double lowerQuartile = NAN; ///< the median of the lower half, which includes the middle of an odd count
    double upperQuartile = NAN;
    double lowWhisker = NAN; ///< the furthest values within 1.5 interquartile ranges of the box
    double highWhisker = NAN;
    std::vector<double> outliers;
};

RatingBox computeRatingBox(std::vector<double> values);

/// Returns the mean with its 95% Student's t interval. The bounds are NaN for fewer than two values.
Interval computeMeanInterval(std::span<const double> values);

/// Returns the two-sided p-value of a t-test that `differences` have mean 0, or NaN if there are fewer than two or all
/// are equal.
double runPairedTTest(std::span<const double> differences);

/// A p-value at or below this level is reported as significant.
inline constexpr double significanceLevel = 0.05;

inline constexpr int medianPermutationCount = 10000;

/// Returns the two-sided p-value of the difference between the medians of `a` and `b`, from random permutations of the
/// pooled values (BS.1534-3 section 9). The observed assignment counts as one permutation, so the result is never 0.
/// `a` and `b` must not be empty.
double runMedianPermutationTest(std::span<const double> a, std::span<const double> b, Random random,
                                const TaskContext& taskContext = {});

/// Adjusts `pValues` for multiple comparisons by Hochberg's (1988) step-up procedure. NaN values are returned unchanged
/// and do not count toward the family size.
std::vector<double> adjustPValuesHochberg(std::span<const double> pValues);

/// Returns P(X >= correct) for X ~ Binomial(trials, 0.5).
double computeBinomialTail(int correct, int trials);

/// Returns the p-value of the two-sided sign test.
double runSignTest(int wins, int losses);

/// Returns the maximum-likelihood strengths (Bradley and Terry 1952), normalized to sum to 1. wins[i][j] is the number
/// of wins of i over j. Returns nullopt if some subset of conditions never lost to the others.
std::optional<std::vector<double>> fitBradleyTerry(const std::vector<std::vector<double>>& wins,
                                                   const TaskContext& taskContext = {});

/// Both correlations are NaN for fewer than three pairs, or if `x` or `y` is constant.
double computePearson(std::span<const double> x, std::span<const double> y);
double computeSpearman(std::span<const double> x, std::span<const double> y);

} // namespace sunder
