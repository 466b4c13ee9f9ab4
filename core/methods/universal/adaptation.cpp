#include "core/methods/universal/adaptation.h"

#include "core/methods/learning/augmented_segment.h"
#include "core/methods/universal/stored_weights.h"
#include "core/methods/universal/trainer.h"

namespace sunder::universal {
namespace {

constexpr Index adaptationPoolSize = 12;
constexpr Index adaptationValidationCount = 24;
constexpr int adaptationStepsPerValidation = 20;

/// The noise is the one to be removed, so it is hardly altered.
constexpr MixingOptions adaptationMixing{
    .noiseEqualizationDb = 2, .secondNoiseProbability = 0, .bandLimitProbability = 0, .gapProbability = 0};

SegmentSource makeRecordedSource(const Signal& speech, const Signal& noise) {
    const auto makeSampler = [](const Signal& audio, double speedRange) {
        return [&audio, speedRange](Index sampleCount, Random random) {
            return learning::sampleAugmentedSegment(audio, sampleCount, speedRange, 0, random);
        };
    };
    return {makeSampler(speech, 0.15), makeSampler(noise, 0.03)};
}

TrainerOptions makeAdaptationOptions(int stepCount) {
    const auto getLearningRate = [](const ArrayDescription& array) {
        return array.kind == ArrayKind::Dictionary ? 0.02 : 0.001;
    };
    return {.schedule = {.stepCount = stepCount, .warmUpSteps = 5}, .batchSize = 4, .getLearningRate = getLearningRate};
}

} // namespace

std::uint64_t estimateAdaptationBytes() {
    return 300'000'000;
}

void adaptModel(Model& model, const RefinementAudio& audio, int stepCount, const TrainingConfig& config,
                const TrainingObserver& observer, const TaskContext& taskContext) {
    const std::vector<Example> validation =
        makeValidationExamples(makeRecordedSource(audio.validationSpeech, audio.validationNoise),
                               adaptationValidationCount, adaptationMixing, taskContext);
    const SegmentSource source = makeRecordedSource(audio.trainingSpeech, audio.trainingNoise);
    ExamplePool pool(source, adaptationPoolSize, adaptationMixing, Random(config.options.seed));
    NetworkTrainer trainer(loadWeights(model), makeAdaptationOptions(stepCount), taskContext);

    model.refinement.clear();
    const auto recordLoss = [&](const RefinementLoss& loss) {
        model.refinement.push_back(loss);
        if (observer.onRefinement) {
            observer.onRefinement(loss);
        }
    };
    double bestLoss = trainer.computeMeanLoss(validation);
    recordLoss({0, bestLoss, bestLoss});
    double lossSum = 0;
    for (int step = 1; step <= stepCount; ++step) {
        lossSum += trainer.runStep(pool);
        if (step % adaptationStepsPerValidation == 0 || step == stepCount) {
            const double loss = trainer.computeMeanLoss(validation);
            recordLoss({step, std::exchange(lossSum, 0) / (step - model.refinement.back().step), loss});
            if (loss < bestLoss) {
                bestLoss = loss;
                storeWeights(trainer.getWeights(), model);
            }
        }
        taskContext.reportProgress("Adapting", static_cast<double>(step) / stepCount);
    }
}

} // namespace sunder::universal
