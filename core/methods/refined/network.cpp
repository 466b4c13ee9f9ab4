#include "core/methods/refined/network.h"

#include "core/nmf/activation_solver.h"
#include "core/nmf/kernels/elementwise.h"

#include <limits>

namespace sunder::refined {

void Network::pack(const Weights& newWeights, bool bfloat16) {
    weights = newWeights;
    featureRowTable = makeFeatureRowTable(weights.binCount());
    A = weights.inputWeights.row(0).asDiagonal() * weights.analysis;
    columnSums = A.colwise().sum();
    logColumnSums = columnSums.array().max(kernels::factorEpsilon).log();
    packedA.pack(makeMatrixView(A), bfloat16);
    const Index rank = weights.basisCount() / 2;
    for (const Index source : {0, 1}) {
        B[source].pack(makeMatrixView(weights.synthesis.middleCols(source * rank, rank)), bfloat16);
    }
}

Tape::Tape(const Weights& shape)
    : inputs(shape.analysis.rows()), contextFeatures(countContextFeatureRows(shape.binCount())),
      logH(shape.basisCount()), H(shape.basisCount()),
      sources{OwnedTile(shape.binCount()), OwnedTile(shape.binCount())}, mask(shape.binCount()) {
    const Index rows = shape.analysis.rows();
    for (Index step = 0; step < shape.stepCount(); ++step) {
        steps.push_back({OwnedTile(shape.basisCount()), OwnedTile(rows), OwnedTile(rows), OwnedTile(shape.basisCount()),
                         OwnedTile(shape.basisCount())});
    }
}

void runForwardPass(const Network& network, Tape& tape, const TaskContext& taskContext) {
    const Weights& weights = network.weights;
    TileMap X = *tape.inputs;
    normalizeFrames(X);
    for (Index row = 0; row < X.rows(); ++row) {
        X.row(row) *= weights.inputWeights(row);
    }
    TileMap logH = *tape.logH;
    logH.setZero();
    (*tape.H).setOnes();
    for (Index k = 0; k < weights.stepCount(); ++k) {
        taskContext.throwIfCancelled();
        Tape::Step& step = tape.steps[k];
        std::swap(step.H, tape.H);
        learning::computeUpdateNumerator(network.packedA, X.data(),
                                         {step.H.data(), step.inverseApproximation.data(), step.ratios.data()},
                                         step.numerator.data());

        // Exponents above 1 would make the scale of H oscillate with growing amplitude. The mask is independent of that
        // scale, so each frame is renormalized to a maximum of 1.
        FrameValues maxLogH = FrameValues::Constant(std::numeric_limits<float>::lowest());
        kernels::computeLogarithms(step.numerator.data(), logH.size(), step.logFactor.data());
        for (Index basis = 0; basis < logH.rows(); ++basis) {
            auto logFactor = (*step.logFactor).row(basis);
            logFactor -= network.logColumnSums[basis];
            logH.row(basis) += weights.stepExponents(k) * logFactor;
            maxLogH = maxLogH.max(logH.row(basis));
        }
        for (Index basis = 0; basis < logH.rows(); ++basis) {
            logH.row(basis) = (logH.row(basis) - maxLogH).max(std::log(kernels::factorEpsilon));
        }
        kernels::computeExponentials(logH.data(), logH.size(), tape.H.data());
    }
}

void computeMask(const Network& network, Tape& tape, double exponent) {
    const Weights& weights = network.weights;
    for (const Index source : {0, 1}) {
        kernels::multiply(network.B[source].matrix, tape.H.data() + source * (weights.basisCount() / 2) * tileFrames,
                          tape.sources[source].data());
        *tape.sources[source] += 1e-18F;
    }
    // S^2 / (S^2 + N^2) equals 1 / (1 + exp(2 log(N / S))). The weighted context features are added to the log odds.
    for (Index bin = 0; bin < weights.binCount(); ++bin) {
        FrameValues noiseLogOdds = (*tape.sources[1]).row(bin) / (*tape.sources[0]).row(bin);
        kernels::computeLogarithms(noiseLogOdds.data(), tileFrames, noiseLogOdds.data());
        noiseLogOdds *= 2;
        for (Index feature = 0; feature < ContextFeatureCount; ++feature) {
            noiseLogOdds += weights.featureWeights(feature, bin) *
                            (*tape.contextFeatures).row(network.featureRowTable(feature, bin));
        }
        noiseLogOdds = (static_cast<float>(exponent / 2) * noiseLogOdds).min(60);
        kernels::computeExponentials(noiseLogOdds.data(), tileFrames, noiseLogOdds.data());
        (*tape.mask).row(bin) = (1 + noiseLogOdds).inverse();
    }
}

} // namespace sunder::refined
