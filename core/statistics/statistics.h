#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace sunder {

// Every statistic of an empty span is NaN.

double computeMean(std::span<const double> values);

/// `probability` is in [0, 1]. Interpolates linearly between adjacent order statistics, as NumPy does by default.
double computeQuantile(std::span<const double> values, double probability);

double computeMedian(std::span<const double> values);

/// A statistic with its 95% confidence interval.
struct Interval {
    double value = 0;
    double low = 0;
    double high = 0;
};

using Statistic = std::function<double(std::span<const double>)>;

inline constexpr int bootstrapResamples = 10000;

/// The percentile bootstrap (Efron 1979). For a paired interval, pass the differences. The result depends only on the
/// arguments. With fewer than two values its bounds are NaN.
Interval computeBootstrapInterval(std::span<const double> values, std::uint64_t seed,
                                  const Statistic& statistic = computeMean);

/// The mean of a table whose rows and columns are both random samples, such as seeds by mixtures. All rows have the
/// same length. With one row this is Student's t interval. With more, the half widths of the t intervals of the row
/// means and of the column means add in quadrature. That is conservative at every size, since both include the
/// interaction. With fewer than two columns the bounds are NaN.
Interval computeCrossedMeanInterval(std::span<const std::vector<double>> rows, double confidence = 0.95);

} // namespace sunder
