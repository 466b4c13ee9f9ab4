#include "core/nmf/kernels/dictionary_update.h"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/nmf/kernels/dictionary_update.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// Scalar loops over W's rows, which the compiler vectorizes for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE float clampBelow(float value, float floor) {
    return value > floor ? value : floor;
}

/// Calls `visit(weight, column, numerator, denominator)` for each element of W.
HWY_INLINE void forEachUpdateTerm(const DictionaryUpdate& update, DictionaryView W, const auto& visit) {
    const Size stride = getAccumulatorStride(W.columns);
    const float* cross = update.cross != nullptr ? update.cross : update.self;
    const float gamma = update.cross != nullptr ? update.gamma : 0;
    const float* selfOnes = update.self + W.rows * stride;
    const float* crossOnes = cross + W.rows * stride;
    for (Size row = 0; row < W.rows; ++row) {
        const float* selfRatios = update.self + row * stride;
        const float* crossRatios = cross + row * stride;
        const float penalty = update.penalty != nullptr ? update.penaltyWeight * update.penalty[row] : 0;
        float* weights = W.values + row * W.columns;
        for (Size column = 0; column < W.columns; ++column) {
            visit(weights[column], column, selfRatios[column] + gamma * crossOnes[column],
                  selfOnes[column] + gamma * crossRatios[column] + penalty);
        }
    }
}

} // namespace

void updateDictionary(const DictionaryUpdate& update, DictionaryView W) {
    std::vector<float> projections(2 * W.columns);
    float* numeratorProjection = projections.data();
    float* denominatorProjection = projections.data() + W.columns;
    if (update.onUnitSphere) {
        forEachUpdateTerm(update, W, [=](float weight, Size column, float numerator, float denominator) HWY_ATTR {
            numeratorProjection[column] += weight * numerator;
            denominatorProjection[column] += weight * denominator;
        });
    }
    forEachUpdateTerm(update, W, [=](float& weight, Size column, float numerator, float denominator) HWY_ATTR {
        const float updated = weight * (numerator + weight * denominatorProjection[column]) /
                              (denominator + weight * numeratorProjection[column]);
        // The upper bound keeps the squared norms finite when a dictionary collapses.
        weight = -clampBelow(-clampBelow(updated, factorEpsilon), -1e12F);
    });
}

void normalizeColumns(DictionaryView W, float* HWY_RESTRICT norms) {
    std::fill_n(norms, W.columns, 0.0F);
    for (const float* row = W.values; row < W.values + W.rows * W.columns; row += W.columns) {
        for (Size column = 0; column < W.columns; ++column) {
            norms[column] += row[column] * row[column];
        }
    }
    std::vector<float> inverse(W.columns);
    for (Size column = 0; column < W.columns; ++column) {
        norms[column] = std::sqrt(norms[column]);
        inverse[column] = 1 / norms[column];
    }
    for (float* row = W.values; row < W.values + W.rows * W.columns; row += W.columns) {
        for (Size column = 0; column < W.columns; ++column) {
            row[column] = clampBelow(row[column] * inverse[column], factorEpsilon);
        }
    }
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sunder::kernels {

HWY_EXPORT(updateDictionary);
HWY_EXPORT(normalizeColumns);

void updateDictionary(const DictionaryUpdate& update, DictionaryView W) {
    HWY_DYNAMIC_DISPATCH(updateDictionary)(update, W);
}

void normalizeColumns(DictionaryView W, float* norms) {
    HWY_DYNAMIC_DISPATCH(normalizeColumns)(W, norms);
}

} // namespace sunder::kernels
#endif
