#include "core/methods/wiener/wiener.h"

#include "core/methods/common/classical_method.h"
#include "core/model/mask_estimator.h"

namespace sunder {
namespace {

void computeWienerRule(const Eigen::ArrayXf& priorSnr, const Eigen::ArrayXf& /*posteriorSnr*/, Eigen::ArrayXf& mask) {
    mask = priorSnr / (1 + priorSnr);
}

} // namespace

MethodDescriptor describeWiener() {
    return completeDecisionDirectedMethod(
        {.method = Method::Wiener,
         .key = "wiener",
         .label = "Wiener",
         .summary = "Attenuates each bin by its estimated SNR. It tracks steady noise, and needs no training.",
         .makeEstimator = [](const Model& model, const SeparationConfig& config) {
             return makeDecisionDirectedEstimator(model, config, computeWienerRule);
         }});
}

} // namespace sunder
