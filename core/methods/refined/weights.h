#pragma once

#include "core/nmf/tiles.h"

#include <array>
#include <span>
#include <string_view>

namespace sunder::refined {

/// The weights of the Refined network. The columns hold the speech bases, followed by the noise bases.
struct Weights {
    RowMatrix analysis;       ///< countInputRows() x bases: the dictionary that is fitted to the mixture
    RowMatrix synthesis;      ///< bins x bases: the dictionary that reconstructs the sources
    RowMatrix inputWeights;   ///< 1 x countInputRows(): the weight of each row in the divergence
    RowMatrix stepExponents;  ///< 1 x steps: the exponent of each step's multiplier
    RowMatrix featureWeights; ///< ContextFeatureCount x bins: each feature's weight in the mask; may be negative

    [[nodiscard]] Index binCount() const { return synthesis.rows(); }
    [[nodiscard]] Index basisCount() const { return synthesis.cols(); }
    [[nodiscard]] Index stepCount() const { return stepExponents.cols(); }

    /// Returns zero-filled arrays for the given dimensions.
    static Weights makeZeros(Index bins, Index bases, Index steps);
};

struct WeightArray {
    RowMatrix Weights::* member;
    std::string_view name; ///< name in the model file; empty for `synthesis`, which is stored as the two dictionaries
    bool positive;         ///< a positive array is optimized in the log domain
};

inline constexpr std::array<WeightArray, 5> weightArrays{{{&Weights::analysis, "analysis_dictionary", true},
                                                          {&Weights::synthesis, "", true},
                                                          {&Weights::stepExponents, "step_powers", true},
                                                          {&Weights::featureWeights, "contrast_weights", false},
                                                          {&Weights::inputWeights, "input_weights", true}}};

/// All arrays except the input weights, because learning those does not improve the scores.
inline constexpr auto learnedArrays = std::span(weightArrays).first<4>();

} // namespace sunder::refined
