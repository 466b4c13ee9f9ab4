#include "core/methods/universal/factorization_layers.h"

#include "core/nmf/kernels/elementwise.h"

#include <ranges>

// A variable named gradientX holds the derivative of the loss with respect to X.
namespace sunder::universal {
namespace {

/// 180 dB below a frame's level. It keeps the ratio of the sources finite when bases are muted.
constexpr float sourceEpsilon = 1e-9F;

/// Adds the rows in order, so that every frame of a tile is rounded alike.
FrameValues sumRows(const auto& tile) {
    FrameValues sum = FrameValues::Zero();
    for (Index row = 0; row < tile.rows(); ++row) {
        sum += tile.row(row);
    }
    return sum;
}

/// target += tile * factors, with one factor for each frame.
void addScaledFrames(const auto& tile, const FrameValues& factors, auto&& target) {
    for (Index row = 0; row < tile.rows(); ++row) {
        target.row(row) += tile.row(row) * factors;
    }
}

/// Adds each adaptive basis to `target`, weighted by its row of `weights`, which has a row for every basis.
void addAdaptiveBases(const AdaptiveBases& bases, Index tile, const TileMap& weights, TileMap target) {
    for (const auto& [index, basis] : std::views::enumerate(bases)) {
        addScaledFrames(basis->getTile(tile), weights.row(fixedRank + index), target);
    }
}

/// The transpose of addAdaptiveBases(): writes each basis's dot products with `frames` to its row of `result`.
void projectOnAdaptiveBases(const AdaptiveBases& bases, Index tile, const TileMap& frames, TileMap result) {
    for (const auto& [index, basis] : std::views::enumerate(bases)) {
        result.row(fixedRank + index) = sumRows(basis->getTile(tile) * frames);
    }
}

/// Adds the outer products of `frames` and the adaptive rows of `weights` to the bases' gradients.
void addBasisGradients(const AdaptiveBases& bases, Index tile, const TileMap& frames, const TileMap& weights) {
    for (const auto& [index, basis] : std::views::enumerate(bases)) {
        addScaledFrames(frames, weights.row(fixedRank + index), basis->getGradient(tile));
    }
}

/// Returns H, or sqrt(basisCount * H) if `IsCompressed`.
template <bool IsCompressed>
SequencePtr normalizeActivations(Tape& tape, const SequencePtr& logH) {
    constexpr float exponent = IsCompressed ? 0.5 : 1;
    SequencePtr output = tape.makeSequence(basisCount);
    tape.forEachTile([&](Index tile) {
        const TileMap input = logH->getTile(tile);
        TileMap values = output->getTile(tile);
        FrameValues largest = input.row(0);
        for (Index basis = 1; basis < basisCount; ++basis) {
            largest = largest.max(input.row(basis));
        }
        for (Index basis = 0; basis < basisCount; ++basis) {
            values.row(basis) = exponent * (input.row(basis) - largest).max(std::log(kernels::factorEpsilon));
        }
        kernels::computeExponentials(values.data(), values.size(), values.data());
        // Eigen's square root is an approximation that differs between CPUs.
        const FrameValues scale =
            IsCompressed
                ? FrameValues(sumRows(values.square()).unaryExpr([](float sum) { return std::sqrt(basisCount / sum); }))
                : FrameValues(sumRows(values).inverse());
        for (Index basis = 0; basis < basisCount; ++basis) {
            values.row(basis) *= scale;
        }
    });
    tape.record([=](Index tile) {
        const TileMap values = output->getTile(tile);
        TileMap gradientLog = output->getGradient(tile);
        gradientLog *= exponent * values;
        TileMap gradientInput = logH->getGradient(tile);
        gradientInput += gradientLog;
        if constexpr (IsCompressed) {
            addScaledFrames(values.square(), -sumRows(gradientLog) / basisCount, gradientInput);
        } else {
            addScaledFrames(values, -sumRows(gradientLog), gradientInput);
        }
    });
    return output;
}

/// Returns the product of the dictionary `name` with its rows of H, which start at `firstRow`.
SequencePtr multiplyDictionary(Tape& tape, const std::string& name, const SequencePtr& H, Index firstRow) {
    const learning::PackedPair& B = tape.getWeights().matrices.at(name);
    const Index rank = B.matrix.columns;
    SequencePtr source = tape.makeSequence(bandCount);
    tape.forEachTile([&](Index tile) {
        kernels::multiply(B.matrix, H->getTile(tile).row(firstRow).data(), source->getTile(tile).data());
        source->getTile(tile) += sourceEpsilon;
    });
    if (tape.isRecording()) {
        const auto gradientB = std::make_shared<OuterProductAccumulator>(bandCount, rank);
        const auto backpropagateTile = [=, &B](Index tile) {
            const float* gradientSource = source->getGradient(tile).data();
            kernels::accumulateOuterProduct({gradientSource, bandCount}, {H->getTile(tile).row(firstRow).data(), rank},
                                            false, gradientB->data());
            // An odd rank adds a row of zeros to the next basis's gradient.
            float* gradientH = H->getGradient(tile).row(firstRow).data();
            kernels::multiplyAdd(B.transposed, gradientSource, {.tile = gradientH}, gradientH);
        };
        tape.record(backpropagateTile, [=, &tape] { tape.getGradient(name) += gradientB->topRows(bandCount); });
    }
    return source;
}

} // namespace

AdaptiveBases makeAdaptiveBases(Tape& tape, const Features& features, const std::string& gainsName) {
    const RowMatrix& gains = tape.getArray(gainsName);
    AdaptiveBases bases;
    for (Index index = 0; index < adaptiveRank; ++index) {
        const SequencePtr basis = bases[index] = tape.makeSequence(bandCount);
        tape.forEachTile([&](Index tile) {
            const TileMap estimate = features.noiseEstimates[index]->getTile(tile);
            TileMap values = basis->getTile(tile);
            for (Index band = 0; band < bandCount; ++band) {
                values.row(band) = gains(band, index) * estimate.row(band);
            }
            const FrameValues scale = sumRows(values).max(std::numeric_limits<float>::min()).inverse();
            for (Index band = 0; band < bandCount; ++band) {
                values.row(band) *= scale;
            }
        });
        tape.record([=, &tape](Index tile) {
            const TileMap values = basis->getTile(tile);
            const TileMap gradient = basis->getGradient(tile);
            const FrameValues mean = sumRows(values * gradient);
            RowMatrix& gradientLogGains = tape.getGradient(gainsName);
            for (Index band = 0; band < bandCount; ++band) {
                gradientLogGains(band, index) += (values.row(band) * (gradient.row(band) - mean)).sum();
            }
        });
    }
    return bases;
}

SequencePtr makeInitialLogActivations(Tape& tape) {
    const std::string name = "initial_log_activations";
    SequencePtr logH = tape.makeSequence(basisCount);
    tape.forEachTile([&](Index tile) { logH->getTile(tile).colwise() = tape.getArray(name).col(0).array(); });
    tape.record(
        [=, &tape](Index tile) { tape.getGradient(name).col(0) += logH->getGradient(tile).rowwise().sum().matrix(); });
    return logH;
}

SequencePtr computeActivations(Tape& tape, const SequencePtr& logH) {
    return normalizeActivations<false>(tape, logH);
}

SequencePtr compressActivations(Tape& tape, const SequencePtr& logH) {
    return normalizeActivations<true>(tape, logH);
}

SequencePtr updateLogActivations(Tape& tape, const SequencePtr& X, const AdaptiveBases& bases, const SequencePtr& logH,
                                 Index stepIndex) {
    const learning::PackedPair& A = tape.getWeights().matrices.at("analysis_dictionary");
    const float exponent = tape.getArray("step_exponents")(stepIndex);
    const SequencePtr H = computeActivations(tape, logH);
    const SequencePtr inverseApproximation = tape.makeSequence(bandCount);
    const SequencePtr ratios = tape.makeSequence(bandCount);
    const SequencePtr numerator = tape.makeSequence(basisCount);
    SequencePtr output = tape.makeSequence(basisCount);
    tape.forEachTile([&](Index tile) {
        TileMap factors = numerator->getTile(tile);
        learning::computeUpdateNumerator(
            A, X->getTile(tile).data(),
            {H->getTile(tile).data(), inverseApproximation->getTile(tile).data(), ratios->getTile(tile).data()},
            factors.data(), [&](TileMap& target) { addAdaptiveBases(bases, tile, H->getTile(tile), target); });
        projectOnAdaptiveBases(bases, tile, ratios->getTile(tile), factors);
        factors.bottomRows(adaptiveRank) += kernels::productEpsilon;
        TileMap values = output->getTile(tile);
        kernels::computeLogarithms(factors.data(), factors.size(), values.data());
        values = logH->getTile(tile) + exponent * values;
    });
    if (!tape.isRecording()) {
        return output;
    }

    const auto gradientA = std::make_shared<OuterProductAccumulator>(bandCount, fixedRank);
    const auto backpropagateTile = [=, &A, &tape](Index tile) {
        const TileMap gradientOutput = output->getGradient(tile);

        TileMap gradientNumerator = numerator->getGradient(tile);
        TileMap factors = numerator->getTile(tile);
        gradientNumerator = exponent * gradientOutput / factors;
        kernels::computeLogarithms(factors.data(), factors.size(), factors.data());
        tape.getGradient("step_exponents")(stepIndex) += (gradientOutput * factors).sum();

        // H has no other reader, so its gradient is written rather than added to.
        const TileMap gradientApproximation = inverseApproximation->getGradient(tile);
        TileMap gradientH = H->getGradient(tile);
        learning::backpropagateUpdate(
            A, {H->getTile(tile).data(), inverseApproximation->getTile(tile).data(), ratios->getTile(tile).data()},
            {gradientNumerator.data(), inverseApproximation->getGradient(tile).data(), gradientH.data(), *gradientA},
            [&](TileMap& target) { addAdaptiveBases(bases, tile, gradientNumerator, target); });
        projectOnAdaptiveBases(bases, tile, gradientApproximation, gradientH);
        addBasisGradients(bases, tile, ratios->getTile(tile), gradientNumerator);
        addBasisGradients(bases, tile, gradientApproximation, H->getTile(tile));
    };
    tape.record(backpropagateTile, [=, &tape] {
        tape.getGradient("analysis_dictionary") += gradientA->topRows(bandCount);
        logH->takeGradient(*output);
    });
    return output;
}

Sources synthesizeSources(Tape& tape, const AdaptiveBases& bases, const SequencePtr& H) {
    Sources sources{multiplyDictionary(tape, "speech_synthesis", H, 0),
                    multiplyDictionary(tape, "noise_synthesis", H, speechRank)};
    const SequencePtr N = sources.N;
    tape.forEachTile([&](Index tile) { addAdaptiveBases(bases, tile, H->getTile(tile), N->getTile(tile)); });
    tape.record([=](Index tile) {
        // This is the first reader of H to run in the backward pass, so the rows are still zero.
        projectOnAdaptiveBases(bases, tile, N->getGradient(tile), H->getGradient(tile));
        addBasisGradients(bases, tile, N->getGradient(tile), H->getTile(tile));
    });
    return sources;
}

} // namespace sunder::universal
