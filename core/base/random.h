#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>
#include <utility>

namespace sunder {

/// A seeded pseudorandom generator (SplitMix64: Steele, Lea and Flood 2014). Unlike the standard distributions, it
/// gives the same values with every standard library, which stored seeds rely on.
class Random {
public:
    explicit constexpr Random(std::uint64_t seed) : state_(mixBits(seed)) {}

    /// Derives an independent stream for `streamId`. It does not advance this stream, so threads may call it
    /// concurrently.
    [[nodiscard]] constexpr Random fork(std::uint64_t streamId) const {
        return Random(state_ ^ mixBits(streamId + stateIncrement));
    }

    constexpr std::uint64_t nextUint64() { return mixBits(state_ += stateIncrement); }

    /// Uniformly distributed in [0, 1).
    constexpr double nextUniform() { return static_cast<double>(nextUint64() >> 11U) * 0x1p-53; }
    constexpr double nextUniform(double low, double high) { return low + (high - low) * nextUniform(); }

    /// Uniformly distributed from 0 to `count` - 1.
    constexpr std::int64_t nextInt(std::int64_t count) {
        return static_cast<std::int64_t>(nextUniform() * static_cast<double>(count));
    }

    /// Normally distributed with mean 0 and variance 1.
    double nextNormal() {
        const double radius = std::sqrt(-2 * std::log(1 - nextUniform()));
        return radius * std::cos(2 * std::numbers::pi * nextUniform());
    }

    template <std::ranges::random_access_range Range>
    constexpr void shuffle(Range& items) {
        const auto first = std::ranges::begin(items);
        for (auto remaining = std::ranges::ssize(items); remaining > 1; --remaining) {
            std::ranges::iter_swap(first + (remaining - 1), first + nextInt(remaining));
        }
    }

private:
    static constexpr std::uint64_t stateIncrement = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mixBits(std::uint64_t x) {
        x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
        return x ^ (x >> 31U);
    }

    std::uint64_t state_;
};

} // namespace sunder
