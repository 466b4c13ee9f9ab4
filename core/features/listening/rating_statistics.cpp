#include "core/features/listening/rating_statistics.h"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace sunder {
namespace {

double sumCenteredProducts(std::span<const double> x, std::span<const double> y) {
    const double meanX = computeMean(x);
    const double meanY = computeMean(y);
    return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                                 [&](double a, double b) { return (a - meanX) * (b - meanY); });
}

double computeStandardError(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    return std::sqrt(sumCenteredProducts(values, values) / (count - 1) / count);
}

bool isConstant(std::span<const double> values) {
    const auto [low, high] = std::ranges::minmax(values);
    return high - low <= 1e-12 * std::abs(high);
}

/// Tied values get the mean of their ranks.
std::vector<double> computeRanks(std::span<const double> values) {
    std::vector sorted(std::from_range, values);
    std::ranges::sort(sorted);
    return {std::from_range, values | std::views::transform([&](double value) {
                                 const auto ties = std::ranges::equal_range(sorted, value);
                                 return static_cast<double>(ties.begin() - sorted.begin()) + (ties.size() - 1.0) / 2;
                             })};
}

/// Samples the difference of medians for a random partition of the pooled values into two groups of fixed size. Only
/// values near the pooled median affect it, so the sampler draws the first group's count in the lower half from the
/// hypergeometric distribution, then assigns values outward from the middle. This takes about O(sqrt(n)) time, against
/// O(n) for a shuffle.
class MedianPermutationSampler {
public:
    MedianPermutationSampler(std::vector<double> pooled, long firstSize)
        : sorted_(std::move(pooled)), sizes_{firstSize, std::ssize(sorted_) - firstSize},
          half_(std::ssize(sorted_) / 2) {
        std::ranges::sort(sorted_);
        const auto logChoose = [](double n, double k) {
            return boost::math::lgamma(n + 1) - boost::math::lgamma(k + 1) - boost::math::lgamma(n - k + 1);
        };
        minLowerCount_ = std::max(0L, half_ - sizes_[1]);
        const double logTotal = logChoose(sizes_[0] + sizes_[1], half_);
        double sum = 0;
        for (long count = minLowerCount_; count <= std::min(half_, sizes_[0]); ++count) {
            sum += std::exp(logChoose(sizes_[0], count) + logChoose(sizes_[1], half_ - count) - logTotal);
            hypergeometric_.push_back(sum);
        }
    }

    double sampleMedianDifference(Random& random) const {
        const auto drawn = std::ranges::lower_bound(hypergeometric_, random.nextUniform() * hypergeometric_.back());
        const long firstBelow = minLowerCount_ + (drawn - hypergeometric_.begin());
        const std::array<long, 2> below = {firstBelow, half_ - firstBelow};
        std::array<double, 2> medians{};
        const auto assignValue = [&](int group, long rank, long position) {
            const int middleCount = (rank == lowMedianRank(group) ? 1 : 0) + (rank == highMedianRank(group) ? 1 : 0);
            medians[group] += middleCount * sorted_[position] / 2;
        };
        for (auto remaining = below; remaining[0] > lowMedianRank(0) || remaining[1] > lowMedianRank(1);) {
            const long count = remaining[0] + remaining[1];
            const int group = random.nextInt(count) < remaining[0] ? 0 : 1;
            assignValue(group, --remaining[group], count - 1);
        }
        for (auto assigned = below; assigned[0] <= highMedianRank(0) || assigned[1] <= highMedianRank(1);) {
            const long position = assigned[0] + assigned[1];
            const int group = random.nextInt(std::ssize(sorted_) - position) < sizes_[0] - assigned[0] ? 0 : 1;
            assignValue(group, assigned[group]++, position);
        }
        return medians[0] - medians[1];
    }

private:
    [[nodiscard]] long lowMedianRank(int group) const { return (sizes_[group] - 1) / 2; }
    [[nodiscard]] long highMedianRank(int group) const { return sizes_[group] / 2; }

    std::vector<double> sorted_;
    std::array<long, 2> sizes_;
    long half_;
    long minLowerCount_ = 0;
    std::vector<double> hypergeometric_; ///< cumulative distribution, starting at `minLowerCount_`
};

/// Ford's (1957) condition for a finite fit: the directed graph of wins is strongly connected.
bool isStronglyConnected(const std::vector<std::vector<double>>& wins) {
    auto reachable = wins;
    const std::size_t count = wins.size();
    for (std::size_t via = 0; via < count; ++via) {
        for (auto& from : reachable) {
            for (std::size_t to = 0; to < count; ++to) {
                from[to] = from[to] > 0 || (from[via] > 0 && reachable[via][to] > 0) ? 1 : 0;
            }
        }
    }
    return !std::ranges::contains(reachable | std::views::join, 0.0);
}

} // namespace

RatingBox computeRatingBox(std::vector<double> values) {
    if (values.empty()) {
        return {};
    }
    std::ranges::sort(values);
    const std::span<const double> sorted(values);
    const std::size_t half = (sorted.size() + 1) / 2;
    RatingBox box{.median = computeMedian(sorted),
                  .lowerQuartile = computeMedian(sorted.first(half)),
                  .upperQuartile = computeMedian(sorted.last(half))};
    const double fenceDistance = 1.5 * (box.upperQuartile - box.lowerQuartile);
    const auto first = std::ranges::lower_bound(sorted, box.lowerQuartile - fenceDistance);
    const auto end = std::ranges::upper_bound(sorted, box.upperQuartile + fenceDistance);
    box.lowWhisker = *first;
    box.highWhisker = *(end - 1);
    box.outliers.assign(sorted.begin(), first);
    box.outliers.insert(box.outliers.end(), end, sorted.end());
    return box;
}

Interval computeMeanInterval(std::span<const double> values) {
    return computeCrossedMeanInterval(std::array{std::vector(std::from_range, values)});
}

double runPairedTTest(std::span<const double> differences) {
    if (differences.size() < 2 || isConstant(differences)) {
        return NAN;
    }
    const double t = std::abs(computeMean(differences)) / computeStandardError(differences);
    const boost::math::students_t student(static_cast<double>(differences.size() - 1));
    return std::isfinite(t) ? 2 * cdf(complement(student, t)) : NAN;
}

double runMedianPermutationTest(std::span<const double> a, std::span<const double> b, Random random,
                                const TaskContext& taskContext) {
    std::vector pooled(std::from_range, a);
    pooled.append_range(b);
    const MedianPermutationSampler sampler(std::move(pooled), std::ssize(a));
    const double observed =
        std::abs(computeMedian(a) - computeMedian(b)) - 1e-9; // the tolerance preserves ties under rounding
    int extremeCount = 1;
    for (int permutation = 0; permutation < medianPermutationCount; ++permutation) {
        taskContext.throwIfCancelled();
        extremeCount += std::abs(sampler.sampleMedianDifference(random)) >= observed ? 1 : 0;
    }
    return extremeCount / (medianPermutationCount + 1.0);
}

std::vector<double> adjustPValuesHochberg(std::span<const double> pValues) {
    std::vector adjusted(std::from_range, pValues);
    std::vector<double*> family;
    for (double& p : adjusted) {
        if (!std::isnan(p)) {
            family.push_back(&p);
        }
    }
    std::ranges::sort(family, [](const double* a, const double* b) { return *a > *b; });
    double smallest = 1;
    for (const auto& [rank, p] : family | std::views::enumerate) {
        *p = smallest = std::min(smallest, static_cast<double>(rank + 1) * *p);
    }
    return adjusted;
}

double computeBinomialTail(int correct, int trials) {
    return correct == 0 ? 1 : cdf(complement(boost::math::binomial(trials, 0.5), correct - 1));
}

double runSignTest(int wins, int losses) {
    return std::min(1.0, 2 * computeBinomialTail(std::max(wins, losses), wins + losses));
}

std::optional<std::vector<double>> fitBradleyTerry(const std::vector<std::vector<double>>& wins,
                                                   const TaskContext& taskContext) {
    if (wins.empty() || !isStronglyConnected(wins)) {
        return {};
    }
    // Newman's (2023) iteration has the same fixed point as Zermelo's, and converges much faster.
    std::vector strengths(wins.size(), 1.0);
    for (int iteration = 0; iteration < 100'000; ++iteration) {
        taskContext.throwIfCancelled();
        double change = 0;
        for (std::size_t i = 0; i < wins.size(); ++i) {
            double numerator = 0;
            double denominator = 0;
            for (std::size_t j = 0; j < wins.size(); ++j) {
                numerator += wins[i][j] * strengths[j] / (strengths[i] + strengths[j]);
                denominator += wins[j][i] / (strengths[i] + strengths[j]);
            }
            change = std::max(change, std::abs(numerator / denominator / strengths[i] - 1));
            strengths[i] = numerator / denominator;
        }
        const double total = std::reduce(strengths.begin(), strengths.end());
        std::ranges::for_each(strengths, [&](double& strength) { strength /= total; });
        if (change < 1e-12) {
            break;
        }
    }
    return strengths;
}

double computePearson(std::span<const double> x, std::span<const double> y) {
    if (x.size() < 3 || isConstant(x) || isConstant(y)) {
        return NAN;
    }
    return sumCenteredProducts(x, y) / std::sqrt(sumCenteredProducts(x, x) * sumCenteredProducts(y, y));
}

double computeSpearman(std::span<const double> x, std::span<const double> y) {
    return computePearson(computeRanks(x), computeRanks(y));
}

} // namespace sunder
