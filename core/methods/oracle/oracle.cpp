#include "core/methods/oracle/oracle.h"

#include "core/base/error.h"
#include "core/methods/common/classical_method.h"
#include "core/model/mask_estimator.h"

#include <cmath>
#include <complex>
#include <functional>

namespace sunder {
namespace {

/// Returns the columns of a mask that was computed for a whole recording.
class StoredMaskEstimator : public MaskEstimator {
public:
    explicit StoredMaskEstimator(Matrix mask) : mask_(std::move(mask)) {}

    [[nodiscard]] int getContextFrameCount() const override { return 0; }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations /*activations*/,
                                            const TaskContext& /*taskContext*/) const override {
        if (firstFrame + V.cols() > mask_.cols()) {
            throw Error("The recording is longer than the oracle's clean reference");
        }
        return {.mask = mask_.middleCols(firstFrame, V.cols())};
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& /*activations*/,
                                     const TaskContext& taskContext) const override {
        return estimateMask(V, 0, Activations::Discard, taskContext).mask;
    }

private:
    Matrix mask_;
};

class OracleEstimator : public MaskEstimator {
public:
    /// Returns the mask of a bin from its two powers.
    using Rule = std::function<double(double speechPower, double noisePower)>;

    explicit OracleEstimator(Rule rule) : rule_(std::move(rule)) {}

    [[nodiscard]] int getContextFrameCount() const override { return 0; }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& /*V*/, Index /*firstFrame*/, Activations /*activations*/,
                                            const TaskContext& /*taskContext*/) const override {
        throwMissingReference();
    }

    [[nodiscard]] Matrix computeMask(const Matrix& /*V*/, const Matrix& /*activations*/,
                                     const TaskContext& /*taskContext*/) const override {
        throwMissingReference();
    }

    [[nodiscard]] std::unique_ptr<MaskEstimator> bindReference(const ComplexMatrix& mixture,
                                                               const ComplexMatrix& speech) const override {
        if (speech.size() == 0 || speech.size() != mixture.size()) {
            throwMissingReference();
        }
        return std::make_unique<StoredMaskEstimator>(
            mixture.binaryExpr(speech, [&](std::complex<double> x, std::complex<double> s) {
                return static_cast<float>(rule_(std::norm(s), std::norm(x - s)));
            }));
    }

private:
    [[noreturn]] static void throwMissingReference() {
        throw Error("An oracle needs the recording's clean reference, of the same length");
    }

    Rule rule_;
};

std::unique_ptr<MaskEstimator> makeRatioOracle(const Model& /*model*/, const SeparationConfig& config) {
    return std::make_unique<OracleEstimator>(
        [exponent = config.parameters.at("ratio_exponent")](double speechPower, double noisePower) {
            return speechPower > 0 ? std::pow(speechPower / (speechPower + noisePower), exponent) : 0;
        });
}

std::unique_ptr<MaskEstimator> makeBinaryOracle(const Model& /*model*/, const SeparationConfig& config) {
    return std::make_unique<OracleEstimator>(
        [threshold = std::pow(10, config.parameters.at("local_criterion") / 10)](
            double speechPower, double noisePower) { return speechPower > threshold * noisePower ? 1.0 : 0.0; });
}

} // namespace

MethodDescriptor describeOracleIrm() {
    return completeUntrainedMethod(
        {.method = Method::OracleIrm,
         .key = "oracle_irm",
         .label = "Ratio mask (oracle)",
         .summary = "The ideal ratio mask. It reads the clean speech, so it shows what masking could reach.",
         .inputs = {.cleanReference = true},
         .parameterKeys = {"ratio_exponent"},
         .fallbackAxis = {"ratio_exponent", {0.25, 0.5, 0.75, 1, 1.5, 2}},
         .makeEstimator = makeRatioOracle});
}

MethodDescriptor describeOracleIbm() {
    return completeUntrainedMethod(
        {.method = Method::OracleIbm,
         .key = "oracle_ibm",
         .label = "Binary mask (oracle)",
         .summary = "The ideal binary mask. It reads the clean speech, so it shows what masking could reach.",
         .inputs = {.cleanReference = true},
         .parameterKeys = {"local_criterion"},
         .fallbackAxis = {"local_criterion", {-12, -9, -6, -3, 0, 3, 6}},
         .makeEstimator = makeBinaryOracle});
}

} // namespace sunder
