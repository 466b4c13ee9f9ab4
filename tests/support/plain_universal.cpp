#include "tests/support/plain_universal.h"

#include "core/methods/universal/weights.h"

#include <vector>

namespace sunder::test::plain {
namespace {

using namespace sunder::universal;

/// Applies `combine` to each frame and its neighbors at `distances`, for each list of distances in turn.
DoubleMatrix combineFrames(DoubleMatrix frames, const std::vector<std::vector<Index>>& stages, const auto& combine) {
    for (const std::vector<Index>& distances : stages) {
        const DoubleMatrix input = frames;
        for (Index t = 0; t < frames.cols(); ++t) {
            for (const Index distance : distances) {
                for (const Index neighbor : {t - distance, t + distance}) {
                    if (neighbor >= 0 && neighbor < frames.cols()) {
                        frames.col(t) = frames.col(t).binaryExpr(input.col(neighbor), combine);
                    }
                }
            }
        }
    }
    return frames;
}

/// Sums over 2, 7, 31 or 125 frames on each side, for a `stageCount` of 1 to 4.
DoubleMatrix sumFrames(const DoubleMatrix& frames, std::size_t stageCount) {
    std::vector<std::vector<Index>> stages{{1, 2}, {5}, {12, 24}, {47, 94}};
    stages.resize(stageCount);
    return combineFrames(frames, stages, std::plus<double>());
}

DoubleMatrix averageFrames(const DoubleMatrix& frames, std::size_t stageCount) {
    return sumFrames(frames, stageCount)
        .cwiseQuotient(sumFrames(DoubleMatrix::Ones(frames.rows(), frames.cols()), stageCount));
}

DoubleMatrix normalizeColumns(const DoubleMatrix& matrix) {
    return matrix * matrix.colwise().sum().cwiseInverse().asDiagonal();
}

DoubleMatrix computeLogs(const DoubleMatrix& matrix) {
    return matrix.array().log();
}

DoubleMatrix computeSoftmax(const DoubleMatrix& logs) {
    return normalizeColumns((logs.rowwise() - logs.colwise().maxCoeff()).array().exp());
}

DoubleMatrix filterFrames(const DoubleMatrix& coefficients, const DoubleMatrix& input, Index dilation) {
    DoubleMatrix output(input.rows(), input.cols());
    for (Index t = 0; t < input.cols(); ++t) {
        for (Index row = 0; row < input.rows(); ++row) {
            const Index channel = row % coefficients.rows();
            double sum = coefficients(channel, 5);
            for (Index tap = 0; tap < 5; ++tap) {
                if (const Index frame = t + (tap - 2) * dilation; frame >= 0 && frame < input.cols()) {
                    sum += coefficients(channel, tap) * input(row, frame);
                }
            }
            output(row, t) = std::max(sum, 0.0);
        }
    }
    return output;
}

DoubleMatrix convolvePatches(const DoubleWeights& weights, const std::string& name, const DoubleMatrix& input) {
    const DoubleMatrix& matrix = weights.at(name);
    const Index step = input.rows() / patchCount;
    const Index margin = (matrix.cols() - step) / 2;
    DoubleMatrix padded = DoubleMatrix::Zero(input.rows() + 2 * margin, input.cols());
    padded.middleRows(margin, input.rows()) = input;
    DoubleMatrix output(patchCount * matrix.rows(), input.cols());
    for (Index patch = 0; patch < patchCount; ++patch) {
        auto rows = output.middleRows(patch * matrix.rows(), matrix.rows());
        rows = matrix * padded.middleRows(patch * step, matrix.cols());
        if (const auto bias = weights.find(name + "_bias"); bias != weights.end()) {
            rows.colwise() += bias->second.row(patch).transpose();
        }
    }
    return output;
}

struct PlainFeatures {
    DoubleMatrix X;
    std::vector<DoubleMatrix> estimates;
    std::vector<DoubleMatrix> maskInputs;

    explicit PlainFeatures(const DoubleMatrix& bands) {
        const Eigen::VectorXd binFractions = Eigen::VectorXd::NullaryExpr(
            bandCount, [](Index band) { return static_cast<double>(getBandWidth(band)) / binCount; });
        X = bands + binFractions * sumFrames(bands.colwise().sum(), 3) * (1e-5 / 75);
        const auto minimize = [](double left, double right) { return std::min(left, right); };
        const DoubleMatrix minimum = combineFrames(averageFrames(X, 1), {{2}, {6}, {12, 23}}, minimize);
        const DoubleMatrix logX = computeLogs(X);
        estimates = {averageFrames(minimum, 3), averageFrames(combineFrames(minimum, {{62}}, minimize), 3),
                     averageFrames(logX, 4).array().exp()};
        const DoubleMatrix meanBins =
            binFractions * averageFrames(computeLogs(X.colwise().sum()), 4).array().exp().matrix();
        maskInputs = {(logX - computeLogs(estimates[0])).array() / 2 - 0.5,
                      (logX - computeLogs(estimates[1])).array() / 2 - 0.5,
                      (logX - computeLogs(estimates[2])) / 2,
                      (logX - computeLogs(meanBins)).array() / 2 + 0.5,
                      logX - averageFrames(logX, 1),
                      logX - averageFrames(logX, 2)};
        X = normalizeColumns(X);
    }

    /// The dictionary of frame `t`: `fixedBases`, then the adaptive ones.
    [[nodiscard]] DoubleMatrix makeDictionary(const DoubleMatrix& fixedBases, const DoubleMatrix& gains,
                                              Index t) const {
        DoubleMatrix W(bandCount, fixedBases.cols() + adaptiveRank);
        W << fixedBases, gains;
        for (Index i = 0; i < adaptiveRank; ++i) {
            W.col(fixedBases.cols() + i).array() *= estimates[i].col(t).array();
        }
        return normalizeColumns(W);
    }
};

DoubleMatrix inferPlainActivations(const DoubleWeights& weights, const PlainFeatures& features) {
    const Index frameCount = features.X.cols();
    DoubleMatrix logH = weights.at("initial_log_activations").replicate(1, frameCount);
    DoubleMatrix state = DoubleMatrix::Zero(priorChannelCount, frameCount);
    for (Index step = 0; step < std::ssize(priorDilations); ++step) {
        const DoubleMatrix H = computeSoftmax(logH);
        for (Index t = 0; t < frameCount; ++t) {
            const DoubleMatrix A =
                features.makeDictionary(weights.at("analysis_dictionary"), weights.at("analysis_gains"), t);
            logH.col(t) += weights.at("step_exponents")(step) *
                           computeLogs(A.transpose() * features.X.col(t).cwiseQuotient(A * H.col(t)));
        }
        const auto getArray = [&](std::string_view part) { return weights.at(formatArrayName("prior", step, part)); };
        DoubleMatrix hidden = state + getArray("input") * (basisCount * computeSoftmax(logH)).cwiseSqrt();
        hidden.colwise() += getArray("input_bias").row(0).transpose();
        state += getArray("mix") * filterFrames(getArray("filter"), hidden.cwiseMax(0), priorDilations[step]);
        logH += getArray("output") * state;
    }
    return computeSoftmax(logH);
}

} // namespace

DoubleMatrix computeUniversalLogits(const DoubleWeights& weights, const DoubleMatrix& bands) {
    PlainFeatures features(bands);
    const DoubleMatrix H = inferPlainActivations(weights, features);
    const DoubleMatrix S = (normalizeColumns(weights.at("speech_synthesis")) * H.topRows(speechRank)).array() + 1e-9;
    DoubleMatrix N = DoubleMatrix::Constant(bandCount, H.cols(), 1e-9);
    for (Index t = 0; t < H.cols(); ++t) {
        N.col(t) += features.makeDictionary(weights.at("noise_synthesis"), weights.at("synthesis_gains"), t) *
                    H.col(t).tail(basisCount - speechRank);
    }
    const DoubleMatrix logits = 2 * computeLogs(S.cwiseQuotient(N));
    features.maskInputs.emplace_back((computeLogs(features.X.cwiseQuotient(S + N)) / 2).cwiseMin(4));
    features.maskInputs.emplace_back(logits.array() / (3 + logits.array().abs() / 2));

    const Index inputCount = std::ssize(features.maskInputs);
    DoubleMatrix state = DoubleMatrix::NullaryExpr(bandCount * inputCount, H.cols(), [&](Index row, Index t) {
        return features.maskInputs[row % inputCount](row / inputCount, t);
    });
    state = convolvePatches(weights, "mask_input", state);
    for (Index i = 0; i < std::ssize(maskDilations); ++i) {
        state +=
            convolvePatches(weights, formatArrayName("mask", i, "mix"),
                            filterFrames(weights.at(formatArrayName("mask", i, "filter")), state, maskDilations[i]));
    }
    return logits + convolvePatches(weights, "mask_output", state);
}

} // namespace sunder::test::plain
