#include "core/methods/refined/refined_model.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/methods/refined/features.h"
#include "core/methods/refined/network.h"
#include "core/model/arrays.h"
#include "core/nmf/suppression_limiter.h"

#include <algorithm>
#include <limits>

namespace sunder {
namespace {

constexpr Index maxLayerCount = 100;

const Matrix& requireArray(const Model& model, const std::string& name) {
    const auto found = model.methodArrays.find(name);
    if (found == model.methodArrays.end()) {
        throw Error("a Refined model needs the array " + name);
    }
    return found->second;
}

class RefinedEstimator : public MaskEstimator {
public:
    RefinedEstimator(const Model& model, const SeparationConfig& config) : exponent_(config.maskExponent) {
        network_.pack(loadRefinedWeights(model), usesBfloat16(config.inference.precision));
        basisSums_ = network_.weights.synthesis.colwise().sum();
        basisNorms_ = requireArray(model, "basis_norms").row(0).cwiseMax(kernels::factorEpsilon);
    }

    [[nodiscard]] int getContextFrameCount() const override { return refined::contextFrames + limiterContextFrames; }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index /*firstFrame*/, Activations activations,
                                            const TaskContext& taskContext) const override {
        const bool keepsActivations = activations == Activations::Keep;
        MaskEstimate result{.activations =
                                Matrix(keepsActivations ? basisSums_.size() : 0, keepsActivations ? V.cols() : 0)};
        result.mask = computeMaskByTiles(V, taskContext, [&](refined::Tape& tape, Index index) {
            const FrameValues levels = sumWeightedRows((*tape.inputs).topRows(V.rows()), Vector::Ones(V.rows()));
            refined::runForwardPass(network_, tape, taskContext);
            if (keepsActivations) {
                // The layers do not determine the scale. This one gives the reconstruction the level of the mixture.
                OwnedTile scaled(basisSums_.size());
                *scaled = (*tape.H).rowwise() * FrameValues(levels / sumWeightedRows(*tape.H, basisSums_));
                (*scaled).colwise() *= basisNorms_.array();
                scaled.write(result.activations, index);
            }
        });
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& V, const Matrix& activations,
                                     const TaskContext& taskContext) const override {
        return computeMaskByTiles(V, taskContext, [&](refined::Tape& tape, Index index) {
            tape.H.read(activations, index);
            (*tape.H).colwise() /= basisNorms_.array();
            (*tape.H).rowwise() /= FrameValues((*tape.H).colwise().maxCoeff().max(std::numeric_limits<float>::min()));
        });
    }

private:
    static FrameValues sumWeightedRows(const auto& tile, const Vector& weights) {
        FrameValues sum = FrameValues::Zero();
        for (Index row = 0; row < tile.rows(); ++row) {
            sum += weights[row] * tile.row(row);
        }
        return sum;
    }

    /// Computes the mask from the activations that `fillActivations` writes for each tile.
    Matrix computeMaskByTiles(const Matrix& V, const TaskContext& taskContext,
                              const std::function<void(refined::Tape&, Index)>& fillActivations) const {
        // Features are computed for a few tiles at a time, with their context, to bound the memory.
        constexpr Index tilesPerTask = 8;
        const Index tiles = countTiles(V.cols());
        Matrix mask(V.rows(), V.cols());
        const std::vector<TaskContext> taskContexts =
            taskContext.makeSubtasks((tiles + tilesPerTask - 1) / tilesPerTask);
        parallelFor(std::ssize(taskContexts), [&](Index task) {
            const Index from = std::max<Index>(task * tilesPerTask - 1, 0);
            const Index end = std::min((task + 1) * tilesPerTask, tiles);
            const Index columns = std::min((end + 1) * tileFrames, V.cols()) - from * tileFrames;
            static_assert(refined::contextFrames <= tileFrames);
            const refined::Features features =
                refined::computeFeatures(V.middleCols(from * tileFrames, columns), taskContext);
            refined::Tape tape(network_.weights);
            for (Index index = task * tilesPerTask; index < end; ++index) {
                tape.inputs.read(features.inputs, index - from);
                tape.contextFeatures.read(features.contextFeatures, index - from);
                fillActivations(tape, index);
                refined::computeMask(network_, tape, exponent_);
                tape.mask.write(mask, index);
            }
            taskContexts[task].reportProgress("Separating", 1);
        });
        limitSuppression(V, mask, refined::limiterThreshold, taskContext);
        return mask;
    }

    refined::Network network_;
    Vector basisSums_;
    Vector basisNorms_; ///< scales activations to match the model's dictionaries, whose bases have unit norm

    double exponent_;
};

} // namespace

void storeRefinedWeights(const refined::Weights& weights, Model& model) {
    const Matrix bases = weights.synthesis.colwise().normalized();
    model.speech.bases = bases.leftCols(weights.basisCount() / 2);
    model.noise.bases = bases.rightCols(weights.basisCount() / 2);
    model.methodArrays["basis_norms"] = weights.synthesis.colwise().norm();
    for (const refined::WeightArray& array : refined::weightArrays) {
        if (!array.name.empty()) {
            model.methodArrays[std::string(array.name)] = weights.*array.member;
        }
    }
}

refined::Weights loadRefinedWeights(const Model& model) {
    const Matrix dictionaries = concatenateDictionaries(model);
    const Index steps = std::clamp<Index>(requireArray(model, "step_powers").cols(), 1, maxLayerCount);
    refined::Weights weights = refined::Weights::makeZeros(dictionaries.rows(), dictionaries.cols(), steps);
    const Matrix norms = requireArray(model, "basis_norms");
    validateArray("basis_norms", norms, {1, dictionaries.cols()});
    weights.synthesis = dictionaries * norms.row(0).asDiagonal();
    for (const refined::WeightArray& array : refined::weightArrays) {
        if (const std::string name(array.name); !name.empty()) {
            RowMatrix& values = weights.*array.member;
            const Matrix& stored = requireArray(model, name);
            // A model of release 0.1.0 lacks the weights of the noise-floor features, which are then 0.
            const bool lacksFloorWeights =
                array.member == &refined::Weights::featureWeights && stored.rows() == refined::BandNoiseFloor;
            validateArray(name, stored,
                          {lacksFloorWeights ? stored.rows() : values.rows(), values.cols(), !array.positive});
            values.topRows(stored.rows()) = stored;
        }
    }
    return weights;
}

std::unique_ptr<MaskEstimator> makeRefinedEstimator(const Model& model, const SeparationConfig& config) {
    return std::make_unique<RefinedEstimator>(model, config);
}

} // namespace sunder
