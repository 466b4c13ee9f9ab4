#include "core/statistics/statistics.h"

#include "core/base/random.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace sunder {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// The half width of Student's t interval for the mean of at least two values.
double computeStudentHalfWidth(std::span<const double> values, double confidence) {
    const auto count = static_cast<double>(values.size());
    const double mean = computeMean(values);
    double sumOfSquares = 0;
    for (const double value : values) {
        sumOfSquares += (value - mean) * (value - mean);
    }
    const double criticalValue = boost::math::quantile(boost::math::students_t(count - 1), (1 + confidence) / 2);
    return criticalValue * std::sqrt(sumOfSquares / (count - 1) / count);
}

} // namespace

double computeMean(std::span<const double> values) {
    return values.empty() ? notANumber
                          : std::ranges::fold_left(values, 0.0, std::plus{}) / static_cast<double>(values.size());
}

double computeQuantile(std::span<const double> values, double probability) {
    if (values.empty()) {
        return notANumber;
    }
    std::vector<double> sorted(values.begin(), values.end());
    const double position = probability * static_cast<double>(sorted.size() - 1);
    const auto lower = sorted.begin() + static_cast<std::ptrdiff_t>(position);
    std::ranges::nth_element(sorted, lower);
    const double upper = lower + 1 == sorted.end() ? *lower : *std::min_element(lower + 1, sorted.end());
    return std::lerp(*lower, upper, position - std::floor(position));
}

double computeMedian(std::span<const double> values) {
    return computeQuantile(values, 0.5);
}

Interval computeBootstrapInterval(std::span<const double> values, std::uint64_t seed, const Statistic& statistic) {
    if (values.size() < 2) {
        return {values.empty() ? notANumber : statistic(values), notANumber, notANumber};
    }
    Random random(seed);
    std::vector<double> resample(values.size());
    std::vector<double> estimates(bootstrapResamples);
    for (double& estimate : estimates) {
        std::ranges::generate(resample, [&] { return values[random.nextInt(std::ssize(values))]; });
        estimate = statistic(resample);
    }
    return {statistic(values), computeQuantile(estimates, 0.025), computeQuantile(estimates, 0.975)};
}

Interval computeCrossedMeanInterval(std::span<const std::vector<double>> rows, double confidence) {
    std::vector<double> rowMeans;
    std::vector<double> columnMeans(rows.empty() ? 0 : rows.front().size());
    for (const std::vector<double>& row : rows) {
        rowMeans.push_back(computeMean(row));
        for (std::size_t column = 0; column < columnMeans.size(); ++column) {
            columnMeans[column] += row[column] / static_cast<double>(rows.size());
        }
    }
    const double mean = computeMean(rowMeans);
    if (columnMeans.size() < 2) {
        return {mean, notANumber, notANumber};
    }
    const double halfWidth = std::hypot(computeStudentHalfWidth(columnMeans, confidence),
                                        rows.size() > 1 ? computeStudentHalfWidth(rowMeans, confidence) : 0.0);
    return {mean, mean - halfWidth, mean + halfWidth};
}

} // namespace sunder
