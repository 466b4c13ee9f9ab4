#pragma once

#include "core/nmf/tiles.h"

#include <span>
#include <vector>

namespace sunder::learning {

/// An array of weights with its gradient.
struct OptimizedArray {
    RowMatrix* values;
    const RowMatrix* gradient; ///< with respect to the logarithms of the values if `positive`
    bool positive;             ///< a positive array is optimized in the log domain
    double rate;               ///< the peak learning rate

    /// Whether the step is the orthogonalized momentum (Muon: Jordan et al. 2024), scaled to Adam's typical size.
    bool isOrthogonalized = false;
    double weightDecay = 0; ///< of an orthogonalized array, relative to the rate
};

/// Adam (Kingma and Ba 2015), with a linear warm-up, cosine decay and clipped gradients.
class Adam {
public:
    struct Schedule {
        int stepCount;
        double warmUpSteps;
        double rateMultiplier = 1;
    };

    /// Everything that a resumed run needs. The moments are empty before the first step.
    struct State {
        std::vector<RowMatrix> means;
        std::vector<RowMatrix> meanSquares;
        int completedSteps = 0;
        float averageNorm = 0;
    };

    explicit Adam(const Schedule& schedule) : schedule_(schedule) {}

    /// `arrays` must have the same shapes in every call. A gradient that is not finite changes no weight.
    void step(std::span<const OptimizedArray> arrays);

    [[nodiscard]] const State& getState() const { return state_; }
    void setState(State state) { state_ = std::move(state); }

private:
    Schedule schedule_;
    State state_;
};

} // namespace sunder::learning
