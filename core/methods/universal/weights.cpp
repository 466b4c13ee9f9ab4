#include "core/methods/universal/weights.h"

#include "core/methods/universal/features.h"
#include "core/nmf/kernels/time_filter.h"

#include <format>

namespace sunder::universal {
namespace {

std::vector<ArrayDescription> describeArrays() {
    using enum ArrayKind;
    constexpr Index filterColumns = kernels::filterCoefficientCount;
    std::vector<ArrayDescription> arrays{
        {"analysis_dictionary", Dictionary, bandCount, fixedRank},
        {"speech_synthesis", Dictionary, bandCount, speechRank},
        {"noise_synthesis", Dictionary, bandCount, fixedNoiseRank},
        {"analysis_gains", Gains, bandCount, adaptiveRank, 1},
        {"synthesis_gains", Gains, bandCount, adaptiveRank, 1},
        {"initial_log_activations", Coefficients, basisCount, 1},
        {"step_exponents", Coefficients, 1, std::ssize(priorDilations), 1},
        {"mask_input", Projection, maskChannelCount, bandsPerPatch * MaskInputCount, 1},
        {"mask_input_bias", Coefficients, patchCount, maskChannelCount},
        {"mask_output", Readout, bandsPerPatch, maskChannelCount},
        {"mask_output_bias", Coefficients, patchCount, bandsPerPatch}};
    for (Index i = 0; i < std::ssize(priorDilations); ++i) {
        arrays.push_back({formatArrayName("prior", i, "input"), Projection, priorChannelCount, basisCount, 1});
        arrays.push_back({formatArrayName("prior", i, "input_bias"), Coefficients, 1, priorChannelCount});
        arrays.push_back({formatArrayName("prior", i, "filter"), Filter, priorChannelCount, filterColumns});
        arrays.push_back({formatArrayName("prior", i, "mix"), Projection, priorChannelCount, priorChannelCount, 1});
        arrays.push_back({formatArrayName("prior", i, "output"), Projection, basisCount, priorChannelCount});
    }
    for (Index i = 0; i < std::ssize(maskDilations); ++i) {
        arrays.push_back({formatArrayName("mask", i, "filter"), Filter, maskChannelCount, filterColumns});
        arrays.push_back({formatArrayName("mask", i, "mix"), Projection, maskChannelCount, 3 * maskChannelCount, 0.5});
    }
    return arrays;
}

RowMatrix initializeArray(const ArrayDescription& array, Random random) {
    RowMatrix values = RowMatrix::Constant(array.rows, array.columns, array.initialScale);
    const auto randomize = [&](auto&& block, double deviation) {
        for (float& value : block.template reshaped<Eigen::RowMajor>()) {
            value = static_cast<float>(deviation * random.nextNormal());
        }
    };
    if (array.kind == ArrayKind::Projection) {
        randomize(values, array.initialScale / std::sqrt(array.columns));
    } else if (array.kind == ArrayKind::Filter) {
        randomize(values.leftCols(kernels::filterTapCount), 0.3);
        values.col(kernels::filterTapCount / 2).array() += 0.5F;
    }
    return values;
}

} // namespace

std::span<const ArrayDescription> getArrayDescriptions() {
    static const std::vector<ArrayDescription> arrays = describeArrays();
    return arrays;
}

std::string formatArrayName(std::string_view network, Index index, std::string_view part) {
    return std::format("{}{}_{}", network, index, part);
}

Weights makeZeroWeights() {
    Weights weights;
    for (const ArrayDescription& array : getArrayDescriptions()) {
        weights[array.name].setZero(array.rows, array.columns);
    }
    return weights;
}

Weights initializeWeights(const Matrix& dictionary, Random random) {
    Weights weights;
    for (const ArrayDescription& array : getArrayDescriptions()) {
        weights[array.name] = initializeArray(array, Random(random.nextUint64()));
    }
    weights["analysis_dictionary"] = dictionary;
    weights["speech_synthesis"] = dictionary.leftCols(speechRank);
    weights["noise_synthesis"] = dictionary.rightCols(fixedNoiseRank);
    weights["initial_log_activations"].bottomRows(adaptiveRank).setConstant(2);
    return weights;
}

void packWeights(const Weights& weights, learning::PackedWeights& packed) {
    packed.arrays = weights;
    for (const ArrayDescription& array : getArrayDescriptions()) {
        RowMatrix& values = packed.arrays.at(array.name);
        if (array.kind == ArrayKind::Dictionary) {
            values *= RowVector(values.colwise().sum().cwiseMax(kernels::factorEpsilon).cwiseInverse()).asDiagonal();
        }
        if (array.kind == ArrayKind::Dictionary || array.kind == ArrayKind::Projection ||
            array.kind == ArrayKind::Readout) {
            packed.matrices[array.name].pack(makeMatrixView(values), false);
        }
    }
}

void finishGradient(const learning::PackedWeights& packed, Weights& gradient) {
    for (const ArrayDescription& array : getArrayDescriptions()) {
        if (array.kind == ArrayKind::Dictionary) {
            const RowMatrix& W = packed.arrays.at(array.name);
            RowMatrix& values = gradient.at(array.name);
            const RowVector columnMeans = W.cwiseProduct(values).colwise().sum();
            values = W.cwiseProduct(values.rowwise() - columnMeans);
        }
    }
}

} // namespace sunder::universal
