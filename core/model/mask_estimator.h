#pragma once

#include "core/base/task_context.h"
#include "core/model/config.h"
#include "core/model/model.h"

#include <memory>

namespace sunder {

/// The result of a MaskEstimator for some frames of a mixture.
struct MaskEstimate {
    /// In the rows of the model's BasisLayout, at the mixture's level. Empty with Activations::Discard.
    Matrix activations;

    /// bins x frames, from 0 to 1: the fraction of each bin that is speech.
    Matrix mask;
};

enum class Activations { Discard, Keep };

/// Computes the mask from a mixture's magnitudes, by the model's method. Thread-safe.
class MaskEstimator {
public:
    virtual ~MaskEstimator() = default;

    /// The number of frames on each side that a frame's result depends on.
    [[nodiscard]] virtual int getContextFrameCount() const = 0;

    /// `V` holds a recording's magnitudes from frame `firstFrame` on. A column's result is bit-identical to that of the
    /// whole recording if getContextFrameCount() columns, or the end of the recording, lie on each side of it.
    [[nodiscard]] virtual MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations activations,
                                                    const TaskContext& taskContext) const = 0;

    /// The mask for given `activations` of `V`, such as a MaskEstimate's with some rows set to zero.
    [[nodiscard]] virtual Matrix computeMask(const Matrix& V, const Matrix& activations,
                                             const TaskContext& taskContext) const = 0;

    /// An oracle estimates no mask itself. It returns the estimator for the one recording whose whole STFT is
    /// `mixture`, given the STFT of its clean `speech`, and throws Error if `speech` is empty. Others return null.
    [[nodiscard]] virtual std::unique_ptr<MaskEstimator> bindReference(const ComplexMatrix& /*mixture*/,
                                                                       const ComplexMatrix& /*speech*/) const {
        return nullptr;
    }
};

/// `model`'s settings, with the values that a saved model leaves open taken from `requested`: those of the separation
/// and mixing stages, the precision and the seed. Throws Error if one of them is invalid.
SeparationConfig resolveSeparationConfig(const Model& model, const Settings& requested);

/// The method's estimator, with the model's protection and the attenuation limit. The model need not outlive it.
std::unique_ptr<MaskEstimator> makeMaskEstimator(const Model& model, const SeparationConfig& config);

/// The same with resolveSeparationConfig(model, settings).
std::unique_ptr<MaskEstimator> makeMaskEstimator(const Model& model, const Settings& settings);

} // namespace sunder
