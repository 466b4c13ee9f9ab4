// Times each method's training, separation and cancellation, also on audio that fades to denormals, and the λ grid
// search. Uses the same pipeline as both programs.
#include "bench/support/corpus.h"
#include "bench/support/timing.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/model/presets.h"

#include <chrono>
#include <ctime>
#include <string>
#include <sys/resource.h>
#include <thread>

using namespace sunder;
using namespace sunder::bench;

namespace {

/// Returns the longest latency from a stop request to the end of `work`, over requests at random times within
/// `seconds`.
double measureMaxCancellationSeconds(double seconds, const std::function<void(const TaskContext&)>& work) {
    Random random(1);
    double maxSeconds = 0;
    for (int trial = 0; trial < 6; ++trial) {
        std::jthread worker([&](const std::stop_token& stop) {
            try {
                work({.stopToken = stop});
            } catch (const Cancelled&) {
                return;
            }
        });
        std::this_thread::sleep_for(std::chrono::duration<double>(seconds * std::pow(random.nextUniform(), 2)));
        maxSeconds = std::max(maxSeconds, measureSeconds([&] {
                                  worker.request_stop();
                                  worker.join();
                              }));
    }
    return maxSeconds;
}

TrainingSet repeatTrainingSet(const TrainingSet& training, int repeatCount) {
    TrainingSet longer;
    for (int i = 0; i < repeatCount; ++i) {
        longer.speech.append_range(training.speech);
        longer.noise.append_range(training.noise);
    }
    return longer;
}

double getPeakMegabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

double measureTrainingSeconds(const TrainingSet& training, const Settings& settings) {
    return measureSeconds([&] { Pipeline().train(training, settings); });
}

double measureSeparationSeconds(const Model& model, const Signal& samples) {
    return measureSeconds([&] {
        const auto spectra =
            analyzeMixture(makeRecordedMixture(*makeClip("", samples, 16000)), model.settings.windowSamples);
        applyMask(
            *spectra,
            makeMaskEstimator(model, model.settings)->estimateMask(spectra->magnitudes, 0, Activations::Discard, {}));
    });
}

/// Returns the median of `seconds()` / `otherSeconds()` over `roundCount` interleaved rounds.
double measureMedianRatio(int roundCount, const std::function<double()>& seconds,
                          const std::function<double()>& otherSeconds) {
    std::vector<double> ratios(roundCount);
    std::ranges::generate(ratios, [&] { return seconds() / otherSeconds(); });
    std::ranges::sort(ratios);
    return ratios[roundCount / 2];
}

/// Fades `samples` over their first half to below the smallest normal float.
Signal applyFadeOut(const Signal& samples) {
    const Eigen::ArrayXd decibels = Eigen::ArrayXd::LinSpaced(samples.size(), 0, -1500).max(-760);
    return (samples.cast<double>().array() * (decibels * std::numbers::ln10 / 20).exp()).cast<float>();
}

void timeFades(const TrainingSet& paper, const Signal& mixture, const Model& model, const std::string& name) {
    const TrainingSet fading{paper.speech, {makeClip("fade", applyFadeOut(paper.noise.front()->samples), 16000)}};
    const Settings shortSettings = applyPaperPreset(
        {.method = model.settings.method, .iterations = 20, .methodParameters = {{"refinement_steps", 20}}});
    printMeasurement("Train " + name + " on a fade to denormals", "paper",
                     measureMedianRatio(
                         3, [&] { return measureTrainingSeconds(fading, shortSettings); },
                         [&] { return measureTrainingSeconds(paper, shortSettings); }),
                     "x the usual time");
    const Signal quiet = applyFadeOut(mixture);
    printMeasurement("Separate such a fade", "1 min",
                     measureMedianRatio(
                         5, [&] { return measureSeparationSeconds(model, quiet); },
                         [&] { return measureSeparationSeconds(model, mixture); }),
                     "x the usual time");
}

} // namespace

int main(int argc, char** argv) {
    const std::filesystem::path corpus = parseCorpusArgument(argc, argv);
    Pipeline pipeline;
    const TuningSet set = loadCorpusTuningSet(pipeline, corpus, listNoiseDirectories(corpus).front(), "valid");
    const TrainingSet& paper = set.training;
    const TrainingSet small{{paper.speech.front()}, {cutClip(*paper.noise.front(), 0, 48000)}};

    // Peak memory only rises, so the sizes go from small to large.
    std::map<Method, ModelPtr> models;
    for (const auto& [size, training] :
         {std::pair{"3 s", small}, {"paper", paper}, {"10 x paper", repeatTrainingSet(paper, 10)}}) {
        for (const MethodDescriptor& method : getMethods()) {
            const Settings settings = applyPaperPreset({.method = method.method});
            if (!method.needsTrainingAudio()) {
                models[method.method] = Pipeline().train({}, settings);
                continue;
            }
            const std::string name = "Train " + std::string(method.label);
            printMeasurement(
                name, size, measureSeconds([&] { models[method.method] = Pipeline().train(training, settings); }), "s");
            printMeasurement(name + ", preview", size,
                             1000 * measureTrainingSeconds(training, makePreviewSettings(settings)), "ms");
        }
        printMeasurement("Train CRE, recommended preset", size, measureTrainingSeconds(training, {}), "s");
        printMeasurement("Train any method, peak memory", size, getPeakMegabytes(), "MB");
    }

    const Signal minute = mixAtSnr(*cutClip(*joinClips(paper.speech), 0, 960000), *paper.noise.front(), 0)->samples;
    const auto makeSeparationTimer = [&](Method method) {
        return [&, method] { return measureSeparationSeconds(*models[method], minute); };
    };
    const auto makeTrainingTimer = [&](Method method) {
        return [&, method] { return measureTrainingSeconds(paper, applyPaperPreset({.method = method})); };
    };
    printMeasurement("Refined's training time relative to CRE's", "paper",
                     measureMedianRatio(3, makeTrainingTimer(Method::Refined), makeTrainingTimer(Method::Cre)), "x");
    printMeasurement("Refined's separation time relative to Standard's", "1 min",
                     measureMedianRatio(9, makeSeparationTimer(Method::Refined), makeSeparationTimer(Method::Standard)),
                     "x");
    for (const MethodDescriptor& method : getMethods()) {
        if (method.isOracle()) {
            continue;
        }
        const std::string name(method.label);
        printMeasurement("Separate with " + name, "1 min",
                         1000 * measureMedianSeconds(5, makeSeparationTimer(method.method)), "ms");
        if (!method.needsTrainingAudio()) {
            continue;
        }
        const auto trainMethod = [&](const TaskContext& taskContext) {
            Pipeline().train(paper, applyPaperPreset({.method = method.method}), taskContext);
        };
        printMeasurement(
            "Cancel " + name + ", slowest of 6", "paper",
            1000 * measureMaxCancellationSeconds(method.getInitialMethod() == method.method ? 1 : 6, trainMethod),
            "ms");
        timeFades(paper, minute, *models[method.method], name);
    }
    const auto trainLargeModel = [&](const TaskContext& taskContext) {
        Pipeline().train(paper, {.rank = 500, .windowSamples = 4096, .frameStride = 1}, taskContext);
    };
    printMeasurement("Cancel CRE, slowest of 6", "rank 500, window 4096",
                     1000 * measureMaxCancellationSeconds(1, trainLargeModel), "ms");

    const std::clock_t startClock = std::clock();
    const double gridSeconds =
        measureSeconds([&] { runGridSearch(pipeline, set, {getPaperSettings(), getMethod(Method::Cre).tuningAxes}); });
    printMeasurement("7 x 7 λ map", "paper", gridSeconds, "s");
    printMeasurement(
        "7 x 7 λ map, CPU utilization", "paper",
        100.0 * static_cast<double>(std::clock() - startClock) / CLOCKS_PER_SEC / gridSeconds / getThreadCount(), "%");
}
