#include "core/methods/log_mmse/log_mmse.h"

#include "core/methods/common/classical_method.h"
#include "core/model/mask_estimator.h"

namespace sunder {
namespace {

/// mask = w exp(E1(v) / 2), where w is the Wiener mask, v = w * posteriorSnr and E1 is the exponential integral.
///
/// E1 is from Abramowitz and Stegun's approximations 5.1.53 (v up to 1) and 5.1.54, whose error is below 2e-5. Unlike
/// std::expint, they vectorize.
void computeLogMmseRule(const Eigen::ArrayXf& priorSnr, const Eigen::ArrayXf& posteriorSnr, Eigen::ArrayXf& mask) {
    mask = priorSnr / (1 + priorSnr);
    const Eigen::ArrayXf v = (mask * posteriorSnr).min(30.0F);
    const Eigen::ArrayXf series =
        ((((0.00107857F * v - 0.00976004F) * v + 0.05519968F) * v - 0.24991055F) * v + 0.99999193F) * v - 0.57721566F -
        v.log();
    const Eigen::ArrayXf rational =
        (-v).exp() * ((v + 2.334733F) * v + 0.250621F) / (((v + 3.330657F) * v + 1.681534F) * v);
    const Eigen::ArrayXf integral = (v <= 1).select(series, rational);
    mask *= (integral / 2).exp();
}

} // namespace

MethodDescriptor describeLogMmse() {
    return completeDecisionDirectedMethod(
        {.method = Method::LogMmse,
         .key = "logmmse",
         .label = "Log-MMSE",
         .summary = "Estimates each bin's log amplitude. It tracks steady noise, and needs no training.",
         .makeEstimator = [](const Model& model, const SeparationConfig& config) {
             return makeDecisionDirectedEstimator(model, config, computeLogMmseRule);
         }});
}

} // namespace sunder
