#include "core/methods/common/dictionary_method.h"

#include "core/base/parallel.h"
#include "core/model/arrays.h"
#include "core/model/protection.h"
#include "core/nmf/activation_solver.h"

#include <array>

namespace sunder {
namespace {

InferenceOptions addBasisPenalties(InferenceOptions options, const Model& model) {
    options.basisPenalties.assign_range(getBasisPenalties(model));
    return options;
}

/// The paper's separation: update (1) with both dictionaries fixed, then the Wiener-type mask.
class DictionaryEstimator : public MaskEstimator {
public:
    DictionaryEstimator(const Model& model, const SeparationConfig& config)
        : binCount_(model.speech.bases.rows()), basisCount_(model.getBasisLayout().getBasisCount()),
          solver_(cropToCoveredBand(concatenateDictionaries(model), model), addBasisPenalties(config.inference, model)),
          wienerMask_(model.speech.bases, model.noise.bases, config.maskExponent) {}

    [[nodiscard]] int getContextFrameCount() const override { return 0; }

    [[nodiscard]] MaskEstimate estimateMask(const Matrix& V, Index firstFrame, Activations activations,
                                            const TaskContext& taskContext) const override {
        const bool keepsActivations = activations == Activations::Keep;
        MaskEstimate result{.activations = Matrix(keepsActivations ? basisCount_ : 0, keepsActivations ? V.cols() : 0),
                            .mask = Matrix(binCount_, V.cols())};
        const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(countTiles(V.cols()));
        parallelFor(std::ssize(taskContexts), [&](Index index) {
            const OwnedTile H = solver_.solveTile(V, index, firstFrame, taskContext);
            wienerMask_.computeMask(H).write(result.mask, index);
            if (keepsActivations) {
                H.write(result.activations, index);
            }
            taskContexts[index].reportProgress("Separating", 1);
        });
        return result;
    }

    [[nodiscard]] Matrix computeMask(const Matrix& /*V*/, const Matrix& activations,
                                     const TaskContext& taskContext) const override {
        Matrix mask(binCount_, activations.cols());
        parallelFor(countTiles(activations.cols()), [&](Index index) {
            taskContext.throwIfCancelled();
            OwnedTile H(basisCount_);
            H.read(activations, index);
            wienerMask_.computeMask(H).write(mask, index);
        });
        return mask;
    }

private:
    Index binCount_;
    Index basisCount_;
    ActivationSolver solver_;
    WienerMask wienerMask_;
};

} // namespace

MethodDescriptor completeDictionaryMethod(MethodDescriptor descriptor) {
    descriptor.inputs = {.speech = true, .noise = true};
    descriptor.parameterKeys.append_range(std::array{"method", "sparsity", "rank", "iterations", "window", "rate",
                                                     "protection", "frame_stride", "solver", "precision", "seed",
                                                     "gain_exponent", "snr"});
    descriptor.makeBasisLayout = [](const Settings& settings) { return BasisLayout{settings.rank, settings.rank}; };
    if (descriptor.makeEstimator == nullptr) {
        descriptor.parameterKeys.emplace_back("separation_iterations");
        descriptor.usesBasisPenalties = true;
        descriptor.makeEstimator = [](const Model& model,
                                      const SeparationConfig& config) -> std::unique_ptr<MaskEstimator> {
            return std::make_unique<DictionaryEstimator>(model, config);
        };
    }
    return descriptor;
}

} // namespace sunder
