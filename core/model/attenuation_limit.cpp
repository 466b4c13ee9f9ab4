#include "core/model/attenuation_limit.h"

#include <cmath>
#include <utility>

namespace sunder {
namespace {

class AttenuationLimitEstimator : public MaskEstimator {
public:
    AttenuationLimitEstimator(std::unique_ptr<MaskEstimator> inner, double maxAttenuationDb)
        : inner_(std::move(inner)), maxAttenuationDb_(maxAttenuationDb) {}

    [[nodiscard]] int getContextFrameCount() const override { return inner_->getContextFrameCount(); }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations activations,
                                            const TaskContext& taskContext) const override {
        MaskEstimate result = inner_->estimateMask(V, firstFrame, activations, taskContext);
        result.mask = limitAttenuation(std::move(result.mask), maxAttenuationDb_);
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& activations,
                                     const TaskContext& taskContext) const override {
        return limitAttenuation(inner_->computeMask(V, activations, taskContext), maxAttenuationDb_);
    }

    [[nodiscard]] std::unique_ptr<MaskEstimator> bindReference(const ComplexMatrix& mixture,
                                                               const ComplexMatrix& speech) const override {
        std::unique_ptr<MaskEstimator> bound = inner_->bindReference(mixture, speech);
        return bound ? addAttenuationLimit(std::move(bound), maxAttenuationDb_) : nullptr;
    }

private:
    std::unique_ptr<MaskEstimator> inner_;
    double maxAttenuationDb_;
};

} // namespace

float computeMinimumGain(double maxAttenuationDb) {
    return maxAttenuationDb >= unlimitedAttenuationDb ? 0 : static_cast<float>(std::pow(10, -maxAttenuationDb / 20));
}

Matrix limitAttenuation(Matrix mask, double maxAttenuationDb) {
    const float gain = computeMinimumGain(maxAttenuationDb);
    mask.array() = gain + (1 - gain) * mask.array();
    return mask;
}

std::unique_ptr<MaskEstimator> addAttenuationLimit(std::unique_ptr<MaskEstimator> estimator, double maxAttenuationDb) {
    if (maxAttenuationDb >= unlimitedAttenuationDb) {
        return estimator;
    }
    return std::make_unique<AttenuationLimitEstimator>(std::move(estimator), maxAttenuationDb);
}

} // namespace sunder
