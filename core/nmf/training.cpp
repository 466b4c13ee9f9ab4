#include "core/nmf/training.h"

#include "core/base/parallel.h"
#include "core/nmf/activation_state.h"
#include "core/nmf/kernels/dictionary_update.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace sunder {
namespace {

enum TrainingStream : std::uint8_t { BasesStream, SelfActivationsStream, CrossActivationsStream };

Index countBatches(const TiledSpectrogram& frames, const TrainingRun& run) {
    const Index miniBatches = std::max<Index>(1, frames.tileCount() / countTiles(run.miniBatchFrames));
    return run.options.solver == Solver::Full ? 1 : miniBatches;
}

/// Scales W's columns to unit L2 norm, and returns their original norms.
RowVector normalizeColumns(RowMatrix& W) {
    RowVector norms(W.cols());
    kernels::normalizeColumns({W.data(), W.rows(), W.cols()}, norms.data());
    return norms;
}

/// The divergence divided by the sum of the magnitudes, accumulated over the batches of one iteration.
struct RelativeError {
    double divergence = 0;
    double magnitude = 0;

    void add(const BatchSums& sums) {
        divergence += sums.divergence;
        magnitude += sums.magnitude;
    }
    [[nodiscard]] double value() const { return magnitude > 0 ? divergence / magnitude : 0; }
};

/// The training state of one dictionary.
class DictionaryTrainer {
public:
    struct Task {
        const TiledSpectrogram& self;
        const TiledSpectrogram& other;
        Source source;
        double lambda;
        Index batchCount;
    };

    DictionaryTrainer(const Task& task, const TrainingRun& run)
        : task_(task), run_(run), bfloat16_(usesBfloat16(run.options.precision)),
          random_(Random(run.options.seed).fork(static_cast<std::uint64_t>(task.source))),
          // With lambda = 0 the cross error is only reported, so a subset of the frames is sufficient.
          crossSubset_(task.lambda > 0 ? std::nullopt
                                       : std::optional(task.other.sampleFrames(computeSubsetSize(task.self)))),
          selfState_(task.self, {.rank = run.options.rank, .batchCount = task.batchCount},
                     random_.fork(SelfActivationsStream), run.taskContext),
          crossState_(crossSubset_ ? *crossSubset_ : task.other,
                      {.rank = run.options.rank,
                       .batchCount = crossSubset_ ? 1 : countBatches(task.other, run),
                       .needsSums = !crossSubset_},
                      random_.fork(CrossActivationsStream), run.taskContext),
          W_(task.self.binCount(), run.options.rank) {
        Random generator = random_.fork(BasesStream);
        std::generate_n(W_.data(), W_.size(), [&] { return static_cast<float>(1 - generator.nextUniform()); });
        normalizeColumns(W_);
        packed_.pack(W_, run.options.sparsity, bfloat16_);
    }

    [[nodiscard]] const RowMatrix& W() const { return W_; }

    /// Applies update (1) to one batch, then updates W. Ortho's `penalty` times sum(V) is added to the denominator of
    /// each column.
    void updateBatch(Index batch, const Vector* penalty = nullptr) {
        const std::array states{&selfState_, &crossState_};
        const bool updatesCross = !crossSubset_ || batch + 1 == task_.batchCount;
        const std::vector<BatchSums> sums = ActivationState::updateNextBatches(
            std::span(states).first(updatesCross ? 2 : 1), packed_, run_.taskContext);
        const BatchSums& self = sums.front();
        const BatchSums cross = updatesCross ? sums.back() : BatchSums();
        selfError_.add(self);
        crossError_.add(cross);
        if (self.magnitude <= 0) {
            return;
        }

        kernels::DictionaryUpdate terms{.self = self.sums->data(), .onUnitSphere = run_.options.sparsity > 0};
        if (cross.sums != nullptr && cross.magnitude > 0) {
            terms.cross = cross.sums->data();
            terms.gamma = static_cast<float>(task_.lambda * self.magnitude / cross.magnitude);
        }
        if (penalty != nullptr) {
            terms.penalty = penalty->data();
            terms.penaltyWeight = static_cast<float>(self.magnitude);
        }
        kernels::updateDictionary(terms, {W_.data(), W_.rows(), W_.cols()});
        const RowVector norms = normalizeColumns(W_);
        // With sparsity, rescaling H would cancel the penalty.
        if (!terms.onUnitSphere) {
            selfState_.rescale(norms);
            crossState_.rescale(norms);
        }
        packed_.pack(W_, run_.options.sparsity, bfloat16_);
    }

    void finishIteration(TrainedDictionary& result) {
        result.history.push_back({std::exchange(selfError_, {}).value(), std::exchange(crossError_, {}).value()});
        const int iteration = static_cast<int>(result.history.size());
        if (run_.observer.onIteration || iteration == run_.options.iterations) {
            result.bases = W_;
        }
        if (run_.observer.onIteration) {
            run_.observer.onIteration(task_.source, iteration, result.history.back(), result.bases);
        }
    }

private:
    static Index computeSubsetSize(const TiledSpectrogram& self) {
        return std::clamp<Index>(self.tileCount() / 64, 1, 8) * tileFrames;
    }

    Task task_;
    const TrainingRun& run_;
    bool bfloat16_;
    Random random_;
    std::optional<TiledSpectrogram> crossSubset_;
    ActivationState selfState_;
    ActivationState crossState_;
    RowMatrix W_;
    PackedDictionary packed_;
    RelativeError selfError_;
    RelativeError crossError_;
};

} // namespace

TrainedDictionary trainCre(const SourceFrames& frames, Source source, double lambda, const TrainingRun& run) {
    const TiledSpectrogram& self = source == Source::Speech ? frames.speech : frames.noise;
    const TiledSpectrogram& other = source == Source::Speech ? frames.noise : frames.speech;
    const Index batchCount = countBatches(self, run);
    TrainedDictionary result;
    DictionaryTrainer trainer({self, other, source, lambda, batchCount}, run);
    for (int iteration = 1; iteration <= run.options.iterations; ++iteration) {
        for (Index batch = 0; batch < batchCount; ++batch) {
            trainer.updateBatch(batch);
        }
        trainer.finishIteration(result);
        run.taskContext.reportProgress("Training", static_cast<double>(iteration) / run.options.iterations);
    }
    return result;
}

std::array<TrainedDictionary, 2> trainOrtho(const SourceFrames& frames, double mu, const TrainingRun& run) {
    const Index batchCount = std::min(countBatches(frames.speech, run), countBatches(frames.noise, run));
    std::array<DictionaryTrainer, 2> trainers{
        DictionaryTrainer({frames.speech, frames.noise, Source::Speech, 0, batchCount}, run),
        DictionaryTrainer({frames.noise, frames.speech, Source::Noise, 0, batchCount}, run)};
    const auto weight = static_cast<float>(mu / run.options.rank / run.options.rank);
    std::array<TrainedDictionary, 2> results;
    for (int iteration = 1; iteration <= run.options.iterations; ++iteration) {
        for (Index batch = 0; batch < batchCount; ++batch) {
            const std::array<Vector, 2> penalties{weight * trainers[1].W().rowwise().sum(),
                                                  weight * trainers[0].W().rowwise().sum()};
            parallelFor(2, [&](Index i) { trainers[i].updateBatch(batch, &penalties[i]); });
        }
        parallelFor(2, [&](Index i) { trainers[i].finishIteration(results[i]); });
        run.taskContext.reportProgress("Training", static_cast<double>(iteration) / run.options.iterations);
    }
    return results;
}

} // namespace sunder
