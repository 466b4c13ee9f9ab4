#include "core/methods/refined/gradient.h"

#include "core/methods/refined/features.h"

#include <ranges>

// A variable named gradientX holds the derivative of the loss with respect to X.
namespace sunder::refined {

FrameValues computeFrameLosses(const Tape& tape, const Targets& targets) {
    FrameValues error = targets.speechPower;
    for (Index bin = 0; bin < (*tape.mask).rows(); ++bin) {
        const auto G = (*tape.mask).row(bin);
        error += G * (G * (*targets.mixturePower).row(bin) - 2 * (*targets.crossPower).row(bin));
    }
    // The norm is not differentiable at 0, so it is smoothed by an epsilon 40 dB below a typical frame.
    return (error.max(0) + 1e-4F).sqrt();
}

TileGradient::TileGradient(const Weights& shape)
    : gradientA_(shape.analysis.rows(), shape.basisCount()),
      gradientB_{OuterProductAccumulator(shape.binCount(), shape.basisCount() / 2),
                 OuterProductAccumulator(shape.binCount(), shape.basisCount() / 2)},
      gradientLogColumnSums_(shape.basisCount()), gradientStepExponents_(shape.stepExponents),
      gradientFeatureWeights_(shape.featureWeights), gradientLogH_(shape.basisCount()),
      gradientSources_{OwnedTile(shape.binCount()), OwnedTile(shape.binCount())},
      gradientNumerator_(shape.basisCount()), gradientApproximation_(shape.analysis.rows()),
      gradientH_(shape.basisCount()) {}

double TileGradient::compute(const Network& network, const Tape& tape, const Targets& targets,
                             const TaskContext& taskContext) {
    gradientA_.clear();
    gradientLogColumnSums_.setZero();
    const FrameValues loss = computeFrameLosses(tape, targets);
    backpropagateMask(network, tape, targets, loss);
    for (Index k = network.weights.stepCount() - 1; k >= 0; --k) {
        taskContext.throwIfCancelled();
        backpropagateLayer(network, tape.steps[k], k);
    }
    return loss.sum();
}

void TileGradient::backpropagateMask(const Network& network, const Tape& tape, const Targets& targets,
                                     const FrameValues& loss) {
    const Index bins = network.weights.binCount();
    const Index rank = network.weights.basisCount() / 2;
    const FrameValues inverseLoss = loss.inverse();
    for (Index bin = 0; bin < bins; ++bin) {
        const auto G = (*tape.mask).row(bin);
        const FrameValues gradientLogOdds =
            inverseLoss * (G * (*targets.mixturePower).row(bin) - (*targets.crossPower).row(bin)) * G * (1 - G);
        for (Index feature = 0; feature < ContextFeatureCount; ++feature) {
            gradientFeatureWeights_(feature, bin) =
                -(gradientLogOdds * (*tape.contextFeatures).row(network.featureRowTable(feature, bin))).sum();
        }
        (*gradientSources_[0]).row(bin) = 2 * gradientLogOdds / (*tape.sources[0]).row(bin);
        (*gradientSources_[1]).row(bin) = -2 * gradientLogOdds / (*tape.sources[1]).row(bin);
    }
    for (const Index source : {0, 1}) {
        gradientB_[source].clear();
        kernels::accumulateOuterProduct({gradientSources_[source].data(), bins},
                                        {tape.H.data() + source * rank * tileFrames, rank},
                                        network.packedA.matrix.bfloat16, gradientB_[source].data());
        kernels::multiply(network.B[source].transposed, gradientSources_[source].data(), gradientH_.data());
        (*gradientLogH_).middleRows(source * rank, rank) =
            (*gradientH_).topRows(rank) * (*tape.H).middleRows(source * rank, rank);
    }
}

/// The forward pass of the layer is log H += exponent * (log(A' (X / A H)) - log(A' 1)).
void TileGradient::backpropagateLayer(const Network& network, const Tape::Step& step, Index k) {
    const float exponent = network.weights.stepExponents(k);
    gradientStepExponents_(k) = exponent * (*gradientLogH_ * *step.logFactor).sum();
    gradientLogColumnSums_ -= exponent * (*gradientLogH_).rowwise().sum().matrix().transpose();
    *gradientNumerator_ = exponent * *gradientLogH_ / *step.numerator;

    learning::backpropagateUpdate(
        network.packedA, {step.H.data(), step.inverseApproximation.data(), step.ratios.data()},
        {gradientNumerator_.data(), gradientApproximation_.data(), k > 0 ? gradientH_.data() : nullptr, gradientA_});
    if (k > 0) {
        *gradientLogH_ += *gradientH_ * *step.H;
    }
}

void TileGradient::reduceGradients(std::span<TileGradient> tileGradients, const Network& network, Weights& gradient,
                                   const TaskContext& taskContext) {
    const auto reduce = [&](const auto& getAccumulator) {
        OuterProductAccumulator::reduceAccumulators(
            tileGradients | std::views::transform(getAccumulator) | std::ranges::to<std::vector>(), taskContext);
    };
    reduce([](TileGradient& tileGradient) { return &tileGradient.gradientA_; });
    for (const Index source : {0, 1}) {
        reduce([source](TileGradient& tileGradient) { return &tileGradient.gradientB_[source]; });
    }
    TileGradient& sum = tileGradients.front();
    for (const TileGradient& tileGradient : tileGradients.subspan(1)) {
        sum.gradientLogColumnSums_ += tileGradient.gradientLogColumnSums_;
        sum.gradientStepExponents_ += tileGradient.gradientStepExponents_;
        sum.gradientFeatureWeights_ += tileGradient.gradientFeatureWeights_;
    }
    const RowVector gradientColumnSums = sum.gradientLogColumnSums_.cwiseQuotient(network.columnSums);
    gradient.analysis =
        (sum.gradientA_.topRows(network.A.rows()).rowwise() + gradientColumnSums).cwiseProduct(network.A);
    gradient.synthesis << sum.gradientB_[0].topRows(gradient.binCount()),
        sum.gradientB_[1].topRows(gradient.binCount());
    gradient.synthesis.array() *= network.weights.synthesis.array();

    gradient.stepExponents = sum.gradientStepExponents_;
    gradient.featureWeights = sum.gradientFeatureWeights_;
}

} // namespace sunder::refined
