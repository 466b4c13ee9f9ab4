#include "core/features/analysis/reconstruction.h"

#include "core/base/parallel.h"
#include "core/dataset/training_frames.h"
#include "core/dsp/stft.h"
#include "core/model/method.h"
#include "core/nmf/factorization.h"

#include <algorithm>
#include <limits>

namespace sunder {
namespace {

constexpr float minDivisor = std::numeric_limits<float>::min();

Reconstruction reconstructFromDictionary(const Track& original, const ComplexMatrix& spectrum, const Matrix& W,
                                         const InferenceOptions& options, const TaskContext& taskContext) {
    const Matrix& V = original.magnitudes;
    Reconstruction result{.track = resynthesizeWithPhase(
                              spectrum, original.samples.size(),
                              reconstructSpectrogram(W, inferActivations(V, W, options, 0, taskContext), taskContext),
                              taskContext)};
    result.errors = computeDivergenceMap(V, result.track.magnitudes) / std::max(V.mean(), minDivisor);
    result.error = V.isZero(0) ? std::numeric_limits<double>::quiet_NaN() : result.errors.cast<double>().mean();
    return result;
}

} // namespace

Matrix getFixedBases(const Model& model, Source source) {
    const Matrix& bases = model.getDictionary(source).bases;
    const Index adaptiveRank = source == Source::Noise ? getMethod(model.settings.method).adaptiveNoiseRank : 0;
    return bases.leftCols(bases.cols() - adaptiveRank);
}

PerSource<Matrix> sampleMagnitudes(const TrainingSet& audio, int windowSamples, Index maxFrames,
                                   const TaskContext& taskContext) {
    return {sampleMagnitudeFrames(audio.speech, windowSamples, maxFrames, taskContext),
            sampleMagnitudeFrames(audio.noise, windowSamples, maxFrames, taskContext)};
}

double computeRelativeError(const Matrix& V, const Matrix& approximation) {
    const double sum = V.cast<double>().sum();
    return sum > 0 ? computeDivergenceMap(V, approximation).cast<double>().sum() / sum
                   : std::numeric_limits<double>::quiet_NaN();
}

const Matrix& CrossReconstruction::findLargestErrorMap() const {
    const std::array maps{&reconstructions.speech.speech.errors, &reconstructions.speech.noise.errors,
                          &reconstructions.noise.speech.errors, &reconstructions.noise.noise.errors};
    return *std::ranges::max(maps, {}, [](const Matrix* map) { return map->maxCoeff(); });
}

CrossReconstruction computeCrossReconstruction(const Model& model, PerSource<Signal> sounds,
                                               const InferenceOptions& options, const TaskContext& taskContext) {
    const Stft stft(model.settings.windowSamples);
    CrossReconstruction result{.rateHz = model.settings.rateHz};
    parallelFor(std::ssize(bothSources), [&](Index index) {
        const Source sound = bothSources[index];
        const ComplexMatrix spectrum = stft.forward(sounds[sound], taskContext.withoutProgress());
        result.originals[sound] = {std::move(sounds[sound]), computeMagnitudes(spectrum)};
        for (const Source dictionary : bothSources) {
            result.reconstructions[sound][dictionary] =
                reconstructFromDictionary(result.originals[sound], spectrum, getFixedBases(model, dictionary), options,
                                          taskContext.withoutProgress());
        }
    });
    return result;
}

Signal extractLeadingExcerpt(const Clips& clips, double seconds) {
    Signal excerpt;
    for (const ClipPtr& clip : clips) {
        const Index copyCount =
            std::min(clip->samples.size(), static_cast<Index>(seconds * clip->rateHz) - excerpt.size());
        if (copyCount <= 0) {
            break;
        }
        excerpt.conservativeResize(excerpt.size() + copyCount);
        excerpt.tail(copyCount) = clip->samples.head(copyCount);
    }
    return excerpt;
}

Track resynthesizeWithPhase(const ComplexMatrix& spectrum, Index sampleCount, Matrix targetMagnitudes,
                            const TaskContext& taskContext) {
    const ComplexMatrix targetSpectrum =
        spectrum.array() *
        (targetMagnitudes.array() / computeMagnitudes(spectrum).array().max(minDivisor)).min(1 / minDivisor);
    return {Stft(2 * static_cast<int>(spectrum.rows() - 1)).inverse(targetSpectrum, sampleCount, taskContext),
            std::move(targetMagnitudes)};
}

Track extractComponent(const ComplexMatrix& spectrum, Index sampleCount, const Matrix& W, const Matrix& H,
                       std::span<const int> bases, const TaskContext& taskContext) {
    Matrix mask = Matrix::Zero(spectrum.rows(), spectrum.cols());
    for (const int basis : bases) {
        taskContext.throwIfCancelled();
        mask.noalias() += W.col(basis) * H.row(basis);
    }
    mask.array() /= reconstructSpectrogram(W, H, taskContext).array().max(minDivisor);
    const ComplexMatrix component = spectrum.array() * mask.array();
    return {Stft(2 * static_cast<int>(W.rows() - 1)).inverse(component, sampleCount, taskContext),
            computeMagnitudes(component)};
}

} // namespace sunder
