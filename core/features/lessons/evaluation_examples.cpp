#include "core/features/lessons/evaluation_examples.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/dsp/stft.h"
#include "core/pipeline/tuning.h"

#include <cmath>

namespace sunder {
namespace {

constexpr int testSegmentCount = 5;

std::vector<Settings> makeCandidates(Settings settings) {
    std::vector<Settings> candidates;
    settings.method = Method::Cre;
    for (const std::uint32_t seed : {settings.seed, settings.seed ^ 2U}) {
        for (const double lambdaS : {0.25, 0.5, 0.75}) {
            for (const double lambdaN : {0.0, 0.2}) {
                Settings& candidate = candidates.emplace_back(settings);
                candidate.seed = seed;
                candidate.lambdaS = lambdaS;
                candidate.lambdaN = lambdaN;
            }
        }
    }
    return candidates;
}

std::vector<MixtureSpectraPtr> splitTestMixture(const Mixture& test, int windowSamples,
                                                const TaskContext& taskContext) {
    const Index length = test.samples.size() / testSegmentCount;
    std::vector<MixtureSpectraPtr> segments;
    for (Index first = 0; std::ssize(segments) < testSegmentCount; first += length) {
        const ClipPtr speech = makeClip("speech", test.speech->segment(first, length), test.rateHz);
        const ClipPtr mixture = makeClip("piece", test.samples.segment(first, length), test.rateHz);
        segments.push_back(analyzeMixture(makeRecordedMixture(*mixture, speech.get()), windowSamples, taskContext));
    }
    return segments;
}

} // namespace

Track makeDegradedEstimate(const Mixture& mixture, const Degradation& degradation, const TaskContext& taskContext) {
    const Stft stft(512);
    ComplexMatrix spectrum = stft.forward(*mixture.speech, taskContext);
    Random random(1);
    for (std::complex<float>& bin : spectrum.reshaped()) {
        bin *= random.nextUniform() < degradation.zeroedBinFraction ? 0.0F : 1.0F;
    }
    Signal samples = stft.inverse(spectrum, mixture.samples.size(), taskContext) +
                     static_cast<float>(std::pow(10, degradation.residualNoiseDb / 20)) * *mixture.noise;
    Matrix estimateMagnitudes = computeMagnitudes(stft.forward(samples, taskContext));
    return {std::move(samples), std::move(estimateMagnitudes)};
}

SelectionBias measureSelectionBias(Pipeline& pipeline, const Request& request, const TaskContext& taskContext) {
    const std::vector<Settings> candidates = makeCandidates(request.settings);
    const int window = resolveWindowSamples(candidates.front());
    const TuningSet set = loadTuningSet(pipeline, request.inputs, request.settings, taskContext.withoutProgress());
    const auto segments =
        splitTestMixture(*pipeline.loadMixture(request.inputs, request.settings, taskContext.withoutProgress()), window,
                         taskContext.withoutProgress());

    const std::vector<TaskContext> taskContexts = taskContext.makeSubtasks(candidates.size());
    Eigen::VectorXd validation(candidates.size());
    Eigen::MatrixXd test(candidates.size(), segments.size());
    const auto requireScore = [](const Score& sdr) {
        return sdr ? *sdr : throw Error("This panel cannot score a segment of the audio: " + sdr.error());
    };
    for (Index index = 0; const Settings& settings : candidates) {
        validation[index] = requireScore(
            runGridSearch(pipeline, set, {.settings = settings}, taskContexts[index]).points[0].scores.sdr);
        const auto estimator =
            makeMaskEstimator(*pipeline.train(set.training, settings, taskContext.withoutProgress()), settings);
        for (Index segmentIndex = 0; segmentIndex < test.cols(); ++segmentIndex) {
            test(index, segmentIndex) = requireScore(
                evaluateEstimator(*estimator, *segments[segmentIndex], ScoreSet::SdrOnly, taskContext.withoutProgress())
                    .scores.sdr);
        }
        ++index;
    }

    SelectionBias bias{.candidateCount = static_cast<int>(candidates.size()), .segmentCount = testSegmentCount};
    Index best = 0;
    validation.maxCoeff(&best);
    bias.validationSelectedSdr = test.row(best).mean();
    for (Index segmentIndex = 0; segmentIndex < test.cols(); ++segmentIndex) {
        const double reported = test.col(segmentIndex).maxCoeff(&best);
        bias.sameSegmentSdr += reported / testSegmentCount;
        bias.otherSegmentsSdr += (test.row(best).sum() - reported) / (testSegmentCount - 1) / testSegmentCount;
    }
    return bias;
}

} // namespace sunder
