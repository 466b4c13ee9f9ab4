#include "core/methods/universal/universal_model.h"

#include "core/base/parallel.h"
#include "core/methods/universal/network.h"
#include "core/methods/universal/stored_weights.h"
#include "core/model/arrays.h"
#include "core/nmf/kernels/elementwise.h"

namespace sunder::universal {
namespace {

/// A longer recording is processed in chunks, each with its context, to bound the memory.
constexpr Index maxChunkFrames = 128 * tileFrames;

/// This many frames next to digital silence are centered in it, and hold only the edge of the sound.
constexpr int edgeFrameCount = 2;

/// The level of a frame of white noise at -88 dBFS, just above the dither of 16-bit audio.
constexpr float ditherLevel = 0.36F;

/// Dither counts as silence if a frame within this distance is 30 dB louder. A more distant one does not enter that
/// frame's noise estimates, and a recording that is quiet throughout is not silence.
constexpr int ditherRadiusFrames = 125;
constexpr float ditherContrast = 30;

constexpr int estimatorContextFrames = contextFrames - silenceRadiusFrames + ditherRadiusFrames + edgeFrameCount;

/// Also excludes dithered silence and the edge frames, whose low levels would pass for the noise floor. Training makes
/// its gaps in the STFT domain, so it has no edge frames.
RowVector computeRecordingFrameWeights(const RowMatrix& bands) {
    const auto getNeighborhood = [](const RowVector& values, Index frame, Index radius) {
        const Index first = std::max<Index>(frame - radius, 0);
        return values.segment(first, std::min(frame + radius + 1, values.size()) - first);
    };
    const RowVector levels = computeFrameLevels(bands);
    RowVector weights = computeFrameWeights(bands);
    for (Index frame = 0; frame < levels.size(); ++frame) {
        if (levels[frame] < ditherLevel &&
            getNeighborhood(levels, frame, ditherRadiusFrames).maxCoeff() > ditherContrast * ditherLevel) {
            weights[frame] = 0;
        }
    }
    return RowVector::NullaryExpr(
        weights.size(), [&](Index frame) { return getNeighborhood(weights, frame, edgeFrameCount).minCoeff(); });
}

/// The frames of one pass through the network.
struct Chunk {
    Index first; ///< in the recording
    Index count;
    Index firstKept; ///< in the chunk; the others are context
    Index keptCount;

    /// Copies the kept frames of `frames` to their columns of `result`.
    void keepFrames(const auto& frames, Matrix& result) const {
        result.middleCols(first + firstKept, keptCount) = frames.middleCols(firstKept, keptCount);
    }
};

RowMatrix computeBands(const Eigen::Ref<const Matrix>& V) {
    RowMatrix bands(bandCount, V.cols());
    parallelFor(countTiles(V.cols()), [&](Index tile) {
        const Index count = countFramesInTile(tile, V.cols());
        bands.middleCols(tile * tileFrames, count) = sumBands(V.middleCols(tile * tileFrames, count));
    });
    return bands;
}

class UniversalEstimator : public MaskEstimator {
public:
    UniversalEstimator(const Model& model, const SeparationConfig& config)
        : logitScale_(static_cast<float>(config.maskExponent / 2)),
          basisSums_(concatenateDictionaries(model).colwise().sum().cwiseMax(kernels::factorEpsilon)) {
        packWeights(loadWeights(model), weights_);
    }

    [[nodiscard]] int getContextFrameCount() const override { return estimatorContextFrames; }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index /*firstFrame*/, Activations activations,
                                            const TaskContext& taskContext) const override {
        const bool keepsActivations = activations == Activations::Keep;
        MaskEstimate result{.activations = Matrix(keepsActivations ? basisCount : 0, keepsActivations ? V.cols() : 0)};
        result.mask =
            computeMaskByChunks(V, taskContext, [&](Tape& tape, const Features& features, const Chunk& chunk) {
                SequencePtr H = inferActivations(tape, features);
                if (keepsActivations) {
                    // The network's bases and frames sum to 1, and the model's bases have unit norm.
                    Matrix frames(basisCount, chunk.count);
                    tape.forEachTile([&](Index tile) { writeTile(H->getTile(tile).data(), tile, frames); });
                    frames = basisSums_.cwiseInverse().asDiagonal() * frames * features.levels.asDiagonal();
                    chunk.keepFrames(frames, result.activations);
                }
                return H;
            });
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& activations,
                                     const TaskContext& taskContext) const override {
        return computeMaskByChunks(V, taskContext, [&](Tape& tape, const Features& features, const Chunk& chunk) {
            return tape.readSequence(basisSums_.asDiagonal() * activations.middleCols(chunk.first, chunk.count) *
                                     features.levels.cwiseInverse().asDiagonal());
        });
    }

private:
    using ActivationSource = std::function<SequencePtr(Tape&, const Features&, const Chunk&)>;

    [[nodiscard]] Matrix computeMaskByChunks(const Matrix& V, const TaskContext& taskContext,
                                             const ActivationSource& getActivations) const {
        Matrix mask(binCount, V.cols());
        Tape tape;
        const Index chunkCount = (V.cols() + maxChunkFrames - 1) / maxChunkFrames;
        for (Index index = 0; index < chunkCount; ++index) {
            const Index firstKept = V.cols() * index / chunkCount;
            const Index endKept = V.cols() * (index + 1) / chunkCount;
            const Index first = std::max<Index>(firstKept - estimatorContextFrames, 0);
            const Chunk chunk{first, std::min(endKept + estimatorContextFrames, V.cols()) - first, firstKept - first,
                              endKept - firstKept};
            const RowMatrix bands = computeBands(V.middleCols(first, chunk.count));
            tape.beginPass(weights_, computeRecordingFrameWeights(bands), nullptr, taskContext);
            const Features features = computeFeatures(tape, bands);
            writeMask(tape, *computeMaskLogits(tape, features, getActivations(tape, features, chunk)), chunk, mask);
            taskContext.reportProgress("Separating", static_cast<double>(endKept) / static_cast<double>(V.cols()));
        }
        return mask;
    }

    void writeMask(const Tape& tape, learning::Sequence& logits, const Chunk& chunk, Matrix& mask) const {
        tape.forEachTile([&](Index tile) {
            const Index first = std::max(tile * tileFrames, chunk.firstKept);
            const Index count = std::min((tile + 1) * tileFrames, chunk.firstKept + chunk.keptCount) - first;
            if (count <= 0) {
                return;
            }
            TileMap values = logits.getTile(tile);
            values = (-logitScale_ * values).min(60).max(-60);
            kernels::computeExponentials(values.data(), values.size(), values.data());
            values = (1 + values).inverse();
            mask.middleCols(chunk.first + first, count) =
                repeatBands(values.middleCols(first - tile * tileFrames, count).matrix());
        });
    }

    learning::PackedWeights weights_;
    float logitScale_; ///< the weights are trained for a mask exponent of 2
    Vector basisSums_;
};

} // namespace
} // namespace sunder::universal

namespace sunder {

void validateUniversalArrays(const Model& model) {
    universal::loadWeights(model);
}

std::unique_ptr<MaskEstimator> makeUniversalEstimator(const Model& model, const SeparationConfig& config) {
    return std::make_unique<universal::UniversalEstimator>(model, config);
}

} // namespace sunder
