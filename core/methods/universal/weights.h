#pragma once

#include "core/base/random.h"
#include "core/methods/learning/tape.h"
#include "core/methods/universal/bands.h"

#include <span>

// The arrays of the Universal network.
namespace sunder::universal {

using learning::Weights;

/// The temporal prior has one layer after each update, which filters at this dilation.
inline constexpr std::array<Index, 4> priorDilations{1, 3, 9, 27};
inline constexpr Index priorChannelCount = 96;

/// The mask network has one block for each dilation, and shares its weights among patches of bands.
inline constexpr std::array<Index, 4> maskDilations{1, 2, 4, 8};
inline constexpr Index maskChannelCount = 32;
inline constexpr Index bandsPerPatch = 4;
inline constexpr Index patchCount = bandCount / bandsPerPatch;

enum class ArrayKind : std::uint8_t {
    Dictionary,  ///< positive, with columns that are scaled to a sum of 1 before use
    Gains,       ///< positive
    Projection,  ///< the matrix of a learning::Convolution
    Readout,     ///< the same for the last layer, which is too narrow to orthogonalize
    Filter,      ///< the coefficients of a learning::TimeFilter
    Coefficients ///< anything else
};

struct ArrayDescription {
    std::string name; ///< also in the model file
    ArrayKind kind;
    Index rows;
    Index columns;
    float initialScale = 0; ///< a projection's gain, or the value of each element of gains and coefficients

    [[nodiscard]] bool isPositive() const { return kind == ArrayKind::Dictionary || kind == ArrayKind::Gains; }
};

std::span<const ArrayDescription> getArrayDescriptions();

/// The name of the array `part` of layer `index` of `network`, such as "prior0_mix".
std::string formatArrayName(std::string_view network, Index index, std::string_view part);

Weights makeZeroWeights();

/// `dictionary` is bandCount x fixedRank. The networks start without an effect, so the result is plain unrolled NMF.
Weights initializeWeights(const Matrix& dictionary, Random random);

/// Normalizes the dictionaries and packs the matrices, reusing the memory of `packed`.
void packWeights(const Weights& weights, learning::PackedWeights& packed);

/// Turns the derivatives for packed dictionaries into those for the logarithms of their unnormalized values.
void finishGradient(const learning::PackedWeights& packed, Weights& gradient);

} // namespace sunder::universal
