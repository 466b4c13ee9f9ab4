#include "core/model/arrays.h"

#include "core/base/error.h"

namespace sunder {
namespace {

std::string formatShape(Index rows, Index columns) {
    return std::to_string(rows) + " x " + std::to_string(columns);
}

} // namespace

Matrix concatenateDictionaries(const Model& model) {
    Matrix W(model.speech.bases.rows(), model.speech.bases.cols() + model.noise.bases.cols());
    W << model.speech.bases, model.noise.bases;
    return W;
}

void validateArray(const std::string& name, const Matrix& array, const ArraySpec& spec) {
    if (array.rows() != spec.rows || array.cols() != spec.columns) {
        throw Error(name + " is " + formatShape(array.rows(), array.cols()) +
                    ", but the window and the rank call for " + formatShape(spec.rows, spec.columns));
    }
    if (!array.allFinite()) {
        throw Error(name + " holds NaN or infinity");
    }
    if (!spec.isSigned && array.minCoeff() < 0) {
        throw Error(name + " holds negative values");
    }
    // The kernels' epsilons and float32 support this range around columns of unit norm.
    if (const float largest = array.cwiseAbs().maxCoeff(); largest > 1e9F || (largest < 1e-9F && !spec.isSigned)) {
        throw Error(name + " is all zero or far out of scale: its largest value must lie between 1e-9 and 1e9");
    }
}

} // namespace sunder
