#include "core/methods/universal/stored_weights.h"

#include "core/base/error.h"
#include "core/model/arrays.h"

namespace sunder::universal {
namespace {

bool isSynthesisDictionary(const ArrayDescription& array) {
    return array.name.ends_with("_synthesis");
}

} // namespace

void storeWeights(const Weights& weights, Model& model) {
    for (const ArrayDescription& array : getArrayDescriptions()) {
        if (!isSynthesisDictionary(array)) {
            model.methodArrays[array.name] = weights.at(array.name);
        }
    }
    model.speech.bases = distributeBands(weights.at("speech_synthesis")).colwise().normalized();
    // An adaptive basis is stored as it is in white noise.
    Matrix noise(binCount, fixedNoiseRank + adaptiveRank);
    noise << distributeBands(weights.at("noise_synthesis")), repeatBands(weights.at("synthesis_gains"));
    model.noise.bases = noise.colwise().normalized();
}

Weights loadWeights(const Model& model) {
    validateArray("speech_dictionary", model.speech.bases, {binCount, speechRank});
    validateArray("noise_dictionary", model.noise.bases, {binCount, fixedNoiseRank + adaptiveRank});
    Weights weights{{"speech_synthesis", sumBands(model.speech.bases)},
                    {"noise_synthesis", sumBands(model.noise.bases.leftCols(fixedNoiseRank))}};
    for (const ArrayDescription& array : getArrayDescriptions()) {
        if (!isSynthesisDictionary(array)) {
            weights[array.name] = loadArray(model.methodArrays, array.name, array);
        }
    }
    return weights;
}

RowMatrix loadArray(const std::map<std::string, Matrix>& arrays, const std::string& name,
                    const ArrayDescription& array) {
    const auto found = arrays.find(name);
    if (found == arrays.end()) {
        throw Error("a Universal model needs the array " + name);
    }
    validateArray(name, found->second, {array.rows, array.columns, !array.isPositive()});
    return found->second;
}

} // namespace sunder::universal
