#include "core/separation/constraints.h"

#include "core/base/error.h"

#include <string>

namespace sunder {

void validateConstraints(const SeparationConstraints& constraints, const BasisLayout& layout) {
    if (layout.getBasisCount() == 0 && !constraints.mutedBases.empty()) {
        throw Error("No basis can be muted: the method has no dictionaries");
    }
    for (const int basis : constraints.mutedBases) {
        if (basis < 0 || basis >= layout.getBasisCount()) {
            throw Error("Basis " + std::to_string(basis) + " cannot be muted: the model has bases 0 to " +
                        std::to_string(layout.getBasisCount() - 1));
        }
    }
}

Matrix computeConstrainedMask(const MaskEstimator& estimator, const Matrix& V, Matrix activations,
                              const SeparationConstraints& constraints, const TaskContext& taskContext) {
    for (const int basis : constraints.mutedBases) {
        if (basis >= 0 && basis < activations.rows()) {
            activations.row(basis).setZero();
        }
    }
    return estimator.computeMask(V, activations, taskContext);
}

Matrix estimateConstrainedMask(const MaskEstimator& estimator, const Matrix& V, Index firstFrame,
                               const SeparationConstraints& constraints, const TaskContext& taskContext) {
    if (constraints == SeparationConstraints()) {
        return estimator.estimateMask(V, firstFrame, Activations::Discard, taskContext).mask;
    }
    return computeConstrainedMask(estimator, V,
                                  estimator.estimateMask(V, firstFrame, Activations::Keep, taskContext).activations,
                                  constraints, taskContext);
}

} // namespace sunder
