#include "core/methods/universal/pretraining_recipe.h"

#include "core/nmf/training.h"

namespace sunder::universal {
namespace {

constexpr Index pretrainingPoolSize = 64;

enum PretrainingStream : std::uint8_t { InitialWeights, InitialFrames, PretrainingExamples };

/// Returns the band magnitudes of frames from all segments of `source`.
TiledSpectrogram collectFrames(const ExamplePool& pool, Source source) {
    constexpr Index frameStride = 4;
    constexpr Index framesPerSegment = exampleFrameCount / frameStride;
    const std::span<const SegmentSpectrum> spectra = pool.getSpectra(source);
    return {bandCount, std::ssize(spectra) * framesPerSegment, [&](Index index, float* magnitudes) {
                const SegmentSpectrum& spectrum = spectra[index / framesPerSegment];
                const Index frame = index % framesPerSegment * frameStride;
                Vector::Map(magnitudes, bandCount) = sumBands(
                    (spectrum.real.col(frame).cwiseAbs2() + spectrum.imaginary.col(frame).cwiseAbs2()).cwiseSqrt());
            }};
}

/// Returns the dictionaries of sparse NMF, side by side.
Matrix trainInitialDictionary(const SegmentSource& source, std::uint32_t seed, const TaskContext& taskContext) {
    ExamplePool pool(source, 3 * pretrainingPoolSize, {}, Random(seed).fork(InitialFrames));
    pool.advanceTo(0, taskContext);
    const TiledSpectrogram speech = collectFrames(pool, Source::Speech);
    const TiledSpectrogram noise = collectFrames(pool, Source::Noise);
    const auto train = [&](Source kind, int rank) {
        const TrainingOptions options{.rank = rank, .iterations = 60, .sparsity = 2, .seed = seed};
        return trainCre({speech, noise}, kind, 0, {.options = options, .taskContext = taskContext.withoutProgress()})
            .bases;
    };
    Matrix W(bandCount, fixedRank);
    W << train(Source::Speech, speechRank), train(Source::Noise, fixedNoiseRank);
    // A weight near zero would need hundreds of steps to recover.
    return W.rowwise() + 0.02F * W.colwise().mean();
}

} // namespace

Weights makeInitialWeights(const SegmentSource& source, std::uint32_t seed, const TaskContext& taskContext) {
    return initializeWeights(trainInitialDictionary(source, seed, taskContext), Random(seed).fork(InitialWeights));
}

ExamplePool makePretrainingPool(const SegmentSource& source, std::uint32_t seed) {
    return {source, pretrainingPoolSize, {}, Random(seed).fork(PretrainingExamples)};
}

TrainerOptions makePretrainingOptions(int stepCount) {
    const auto getLearningRate = [](const ArrayDescription& array) {
        switch (array.kind) {
        case ArrayKind::Dictionary:
            return 0.04;
        case ArrayKind::Readout:
            return 0.004;
        default:
            return 0.008;
        }
    };
    return {.schedule = {.stepCount = stepCount, .warmUpSteps = 100},
            .batchSize = 8,
            .getLearningRate = getLearningRate,
            .orthogonalizes = true,
            .weightDecay = 0.02};
}

} // namespace sunder::universal
