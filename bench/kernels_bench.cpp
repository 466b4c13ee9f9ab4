// Training and inference throughput as a percentage of the peak multiply-add rate, which is measured between the runs.
#include "bench/support/peak_flops.h"
#include "bench/support/timing.h"
#include "core/base/parallel.h"
#include "core/dataset/training_frames.h"
#include "core/dsp/stft.h"
#include "core/model/config.h"
#include "core/model/presets.h"
#include "core/nmf/factorization.h"
#include "core/nmf/kernels/kernels.h"
#include "core/nmf/training.h"
#include "core/pipeline/pipeline.h"

#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <format>
#include <numeric>

using namespace sunder;
using namespace sunder::bench;

namespace {

double measurePeakFlops(bool bfloat16) {
    std::vector<double> operations(16 * getThreadCount());
    const double seconds = measureSeconds([&] {
        parallelFor(std::ssize(operations), [&](Index i) { operations[i] = runPeakFlopsLoop(100000, bfloat16); });
    });
    return std::ranges::fold_left(operations, 0.0, std::plus()) / seconds;
}

/// Times intervals of equal work. It measures the peak rate between them, because the speed of a shared machine varies.
class EfficiencyTimer {
public:
    explicit EfficiencyTimer(double operations) : operations_(operations) {}

    void start() {
        const double peak = measurePeakFlops(false);
        if (rate_ > 0) {
            percentages_.push_back(100 * rate_ / std::midpoint(peak_, peak));
        }
        peak_ = peak;
        startTime_ = Clock::now();
    }

    void finishAndStart() {
        rate_ = operations_ / std::chrono::duration<double>(Clock::now() - startTime_).count();
        start();
    }

    double computeMedianPercent() {
        std::ranges::sort(percentages_);
        return percentages_[percentages_.size() / 2];
    }

private:
    using Clock = std::chrono::steady_clock;

    double operations_;
    double rate_ = 0;
    double peak_ = 0;
    Clock::time_point startTime_;
    std::vector<double> percentages_;
};

void measureEfficiency(const TrainingSet& training, Settings settings, const std::string& name) {
    settings.sparsity = getPaperSettings().sparsity;
    settings.frameStride = getPaperSettings().frameStride;
    const TiledSpectrogram speech = makeTrainingFrames(training.speech, makeTrainingConfig(settings));
    const TiledSpectrogram noise = makeTrainingFrames(training.noise, makeTrainingConfig(settings));
    const double flopsPerFrameProduct = 2.0 * static_cast<double>(speech.binCount()) * settings.rank;
    const std::string size = std::format("{}, rank {}, window {}", name, settings.rank, settings.windowSamples);

    // Each timed interval is one iteration of the speech dictionary's training, on all threads.
    EfficiencyTimer trainingTimer(4 * flopsPerFrameProduct * static_cast<double>(speech.frameCount()));
    const TrainingRun run{.options = makeTrainingConfig(settings).options,
                          .observer = {.onIteration = [&](const auto&...) { trainingTimer.finishAndStart(); }}};
    trainingTimer.start();
    const Matrix bases = trainCre({speech, noise}, Source::Speech, 0, run).bases;
    printMeasurement("Training", size, trainingTimer.computeMedianPercent(), "% of float32 peak");

    Matrix W(speech.binCount(), 2 * settings.rank);
    settings.iterations = 10;
    W << bases, trainCre({speech, noise}, Source::Noise, 0, {makeTrainingConfig(settings).options}).bases;
    const Signal& samples = training.noise.front()->samples;
    const Matrix V = computeMagnitudes(
        Stft(settings.windowSamples).forward(samples.head(std::min<Index>(samples.size(), 1 << 19) - 1)));
    EfficiencyTimer inferenceTimer(4 * flopsPerFrameProduct * static_cast<double>(V.cols()) *
                                   settings.separationIterations);
    inferenceTimer.start();
    for (int repetition = 0; repetition < 9; ++repetition) {
        inferActivations(V, W, makeSeparationConfig(settings).inference);
        inferenceTimer.finishAndStart();
    }
    printMeasurement("Encoding", size, inferenceTimer.computeMedianPercent(), "% of float32 peak");
}

} // namespace

/// With a second argument, measures only the paper's rank and window size.
int main(int argc, char** argv) {
    const std::filesystem::path corpus = parseCorpusArgument(argc, argv);
    const TrainingSet training = Pipeline().loadTrainingSet(
        {.speech = {{corpus / "speech/train"}}, .noise = {{corpus / "noise/babble/train.flac"}}}, 16000);
    const Settings paper{.windowSamples = 512, .precision = Precision::Float32};
    const std::string instructionSetName = hwy::TargetName(kernels::getDispatchTarget());
    printMeasurement("Float32 peak", std::format("{}, {} threads", instructionSetName, getThreadCount()),
                     measurePeakFlops(false) / 1e9, "GFLOP/s");
    measureEfficiency(training, paper, instructionSetName);
    if (kernels::hasBfloat16()) {
        printMeasurement("Bfloat16 peak", std::format("{}, {} threads", instructionSetName, getThreadCount()),
                         measurePeakFlops(true) / 1e9, "GFLOP/s");
        measureEfficiency(training, {.windowSamples = 512}, instructionSetName + " bfloat16");
    }
    if (argc > 2) {
        return 0;
    }
    const auto measureOtherSizes = [&](const std::string& name) {
        for (const auto& [rank, window] :
             {std::pair{8, 512}, {40, 512}, {100, 512}, {500, 512}, {128, 256}, {128, 4096}}) {
            measureEfficiency(training, {.rank = rank, .windowSamples = window, .precision = Precision::Float32}, name);
        }
    };
    measureOtherSizes(instructionSetName);
    setThreadLimit(1);
    measureEfficiency(training, paper, instructionSetName + ", one thread");
    setThreadLimit(0);
    if ((hwy::SupportedTargets() & HWY_AVX3) != 0) {
        hwy::SetSupportedTargetsForTest(HWY_AVX2);
        measureEfficiency(training, paper, "held to AVX2");
        measureOtherSizes("held to AVX2");
    }
}
