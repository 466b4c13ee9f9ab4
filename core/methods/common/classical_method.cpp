#include "core/methods/common/classical_method.h"

#include "core/base/parallel.h"
#include "core/methods/common/noise_tracker.h"
#include "core/model/mask_estimator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace sunder {
namespace {

/// The recursions restart for each segment of this duration, one segment before it. That bounds a frame's context, so
/// blocks and threads change no bit. The tracker's memory is shorter than one segment.
constexpr double recursionSegmentSeconds = 4;

double computeHopSeconds(const Model& model) {
    const StftConfig stft = makeStftConfig(model.settings);
    return static_cast<double>(stft.getHopSamples()) / stft.rateHz;
}

class ClassicalEstimator : public MaskEstimator {
public:
    ClassicalEstimator(double hopSeconds, SuppressionRule rule)
        : hopSeconds_(hopSeconds), segmentFrames_(std::lround(recursionSegmentSeconds / hopSeconds)),
          rule_(std::move(rule)) {}

    [[nodiscard]] int getContextFrameCount() const override { return static_cast<int>(2 * segmentFrames_); }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations /*activations*/,
                                            const TaskContext& taskContext) const override {
        MaskEstimate result{.mask = Matrix(V.rows(), V.cols())};
        // The columns at which segments start. The recording's first two segments are one run of the recursions.
        std::vector<Index> starts{0};
        for (Index frame = std::max<Index>(firstFrame / segmentFrames_ + 1, 2) * segmentFrames_;
             frame < firstFrame + V.cols(); frame += segmentFrames_) {
            starts.push_back(frame - firstFrame);
        }
        const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(starts.size());
        starts.push_back(V.cols());
        parallelFor(std::ssize(taskContexts), [&](Index index) {
            taskContext.throwIfCancelled();
            maskSegment(V, starts[index], starts[index + 1], result.mask);
            taskContexts[index].reportProgress("Separating", 1);
        });
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& /*activations*/,
                                     const TaskContext& taskContext) const override {
        return estimateMask(V, 0, Activations::Discard, taskContext).mask;
    }

private:
    /// Writes the columns of `mask` from `first` up to, but not including, `end`.
    void maskSegment(const Matrix& V, Index first, Index end, Matrix& mask) const {
        const SuppressionRule rule = rule_;
        std::optional<NoiseTracker> tracker;
        TrackedFrame frame;
        Eigen::ArrayXd power;
        Eigen::ArrayXf frameMask(V.rows());
        for (Index column = std::max<Index>(first - segmentFrames_, 0); column < end; ++column) {
            power = V.col(column).cast<double>().array().square();
            // Digital silence would pull the noise estimate to zero, and the noise after it would pass for seconds.
            if (const double totalPower = power.sum(); totalPower > 0) {
                if (!tracker) {
                    tracker.emplace(V.rightCols(V.cols() - column), hopSeconds_);
                }
                const Eigen::ArrayXd& noisePower = tracker->update(power);
                frame.posteriorSnr = (power / noisePower).max(1e-8).min(1e12).cast<float>();
                frame.snrDb = 10 * std::log10(totalPower / noisePower.sum());
                rule(frame, frameMask);
            } else {
                frameMask.setZero();
            }
            if (column >= first) {
                mask.col(column) = frameMask.min(1.0F);
            }
        }
    }

    double hopSeconds_;
    Index segmentFrames_;
    SuppressionRule rule_;
};

} // namespace

std::unique_ptr<MaskEstimator> makeClassicalEstimator(const Model& model, SuppressionRule rule) {
    return std::make_unique<ClassicalEstimator>(computeHopSeconds(model), std::move(rule));
}

std::unique_ptr<MaskEstimator> makeDecisionDirectedEstimator(const Model& model, const SeparationConfig& config,
                                                             PriorSnrRule rule) {
    const auto smoothing =
        static_cast<float>(rescaleSmoothingFactor(config.parameters.at("snr_smoothing"), computeHopSeconds(model)));
    const auto minPriorSnr = static_cast<float>(std::pow(10, config.parameters.at("snr_floor") / 10));
    // Between calls, `snr` is the previous frame's estimated speech power over its noise power.
    return makeClassicalEstimator(
        model, [=, snr = Eigen::ArrayXf::Ones(makeStftConfig(model.settings).getBinCount()).eval()](
                   const TrackedFrame& frame, Eigen::ArrayXf& mask) mutable {
            snr = (smoothing * snr + (1 - smoothing) * (frame.posteriorSnr - 1).max(0.0F)).max(minPriorSnr);
            rule(snr, frame.posteriorSnr, mask);
            snr = mask.square() * frame.posteriorSnr;
        });
}

MethodDescriptor completeUntrainedMethod(MethodDescriptor descriptor) {
    descriptor.windowSeconds = 0.032;
    descriptor.parameterKeys.append_range(std::array{"method", "window", "rate", "snr"});
    return descriptor;
}

MethodDescriptor completeDecisionDirectedMethod(MethodDescriptor descriptor) {
    descriptor.parameterKeys = {"snr_smoothing", "snr_floor"};
    descriptor.tuningAxes = {{"snr_smoothing", {0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99}},
                             {"snr_floor", {-40, -25, -20, -15, -10, -5, 0}}};
    return completeUntrainedMethod(std::move(descriptor));
}

} // namespace sunder
