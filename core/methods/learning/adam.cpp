#include "core/methods/learning/adam.h"

#include "core/base/parallel.h"
#include "core/methods/learning/orthogonalization.h"

#include <algorithm>
#include <numbers>

namespace sunder::learning {
namespace {

constexpr float meanDecay = 0.9F;
constexpr float meanSquareDecay = 0.99F;

} // namespace

void Adam::step(std::span<const OptimizedArray> arrays) {
    for (const OptimizedArray& array : arrays.subspan(state_.means.size())) {
        state_.means.emplace_back(RowMatrix::Zero(array.values->rows(), array.values->cols()));
        state_.meanSquares.push_back(state_.means.back());
    }
    const double decay = 0.5 + 0.5 * std::cos(std::numbers::pi * state_.completedSteps / schedule_.stepCount);
    const int completedSteps = ++state_.completedSteps;
    const double schedule = schedule_.rateMultiplier * decay * std::min(1.0, completedSteps / schedule_.warmUpSteps);

    // The gradient is clipped, because it can be very large for a frame on which the unrolled updates overshoot.
    double norm = 0;
    for (const OptimizedArray& array : arrays) {
        norm = std::hypot(norm, array.gradient->norm());
    }
    if (!std::isfinite(norm) || norm == 0) {
        return;
    }
    const double averageNorm = state_.averageNorm;
    const double clippedNorm = averageNorm > 0 ? std::min(norm, 2 * averageNorm) : norm;
    state_.averageNorm = static_cast<float>(std::lerp(averageNorm, clippedNorm, averageNorm > 0 ? 0.05 : 1));

    const auto meanBias = static_cast<float>(1 - std::pow(meanDecay, completedSteps));
    const auto meanSquareBias = static_cast<float>(1 - std::pow(meanSquareDecay, completedSteps));
    parallelFor(std::ssize(arrays), [&](Index i) {
        const OptimizedArray& array = arrays[i];
        const auto clippedGradient = static_cast<float>(clippedNorm / norm) * array.gradient->array();
        auto mean = state_.means[i].array();
        auto meanSquare = state_.meanSquares[i].array();
        mean += (1 - meanDecay) * (clippedGradient - mean);
        if (array.isOrthogonalized) {
            const auto rate = static_cast<float>(schedule * array.rate);
            const float scale = 0.2F * std::sqrt(static_cast<float>(std::max(mean.rows(), mean.cols())));
            *array.values *= 1 - rate * static_cast<float>(array.weightDecay);
            *array.values -= rate * scale * orthogonalize(mean + (1 - meanDecay) * (clippedGradient - mean));
            return;
        }
        meanSquare += (1 - meanSquareDecay) * (clippedGradient.square() - meanSquare);
        // A relative epsilon: weights with a negligible gradient would otherwise change as fast as the others.
        const float epsilon = 1e-3F * std::sqrt(meanSquare.mean()) + 1e-20F;
        const float rate = static_cast<float>(schedule * array.rate) * std::sqrt(meanSquareBias) / meanBias;
        const auto delta = -rate * mean / (meanSquare.sqrt() + epsilon);
        auto values = array.values->array();
        if (array.positive) {
            values = (values * delta.exp()).max(1e-8F).min(1e6F);
        } else {
            values += delta;
        }
    });
}

} // namespace sunder::learning
