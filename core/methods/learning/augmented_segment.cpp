#include "core/methods/learning/augmented_segment.h"

#include <algorithm>
#include <array>

namespace sunder::learning {

Signal sampleAugmentedSegment(const Signal& source, Index count, double speedRange, double filterCoefficientRange,
                              Random& random) {
    // Cubic interpolation costs a tenth as much as a resampler. It attenuates the top octave slightly, which is
    // acceptable as further augmentation.
    const double speed = std::exp(random.nextUniform(-speedRange, speedRange));
    const Index first = random.nextInt(source.size());
    Signal input(static_cast<Index>(speed * static_cast<double>(count)) + 4);
    for (Index i = 0, sourceIndex = first; i < input.size();
         ++i, sourceIndex = sourceIndex + 1 < source.size() ? sourceIndex + 1 : 0) {
        input[i] = source[sourceIndex];
    }
    std::array<double, 4> filter{};
    std::ranges::generate(filter, [&] { return random.nextUniform(-filterCoefficientRange, filterCoefficientRange); });
    std::array<double, 2> state{};
    Eigen::VectorXd segment(count);
    for (Index i = 0; i < count; ++i) {
        const double position = speed * static_cast<double>(i);
        const auto index = static_cast<Index>(position);
        const double f = position - static_cast<double>(index);
        const double a = input[index];
        const double b = input[index + 1];
        const double c = input[index + 2];
        const double d = input[index + 3];
        const double x = b + 0.5 * f * (c - a + f * (2 * a - 5 * b + 4 * c - d + f * (3 * (b - c) + d - a)));
        segment[i] = x + state[0];
        state = {filter[0] * x - filter[1] * segment[i] + state[1], filter[2] * x - filter[3] * segment[i]};
    }
    return segment.normalized().cast<float>();
}

} // namespace sunder::learning
