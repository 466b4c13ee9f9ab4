// Builds a MUSHRA test and analyses synthetic ratings, at the usual size and at ten times it.

#include "bench/support/timing.h"
#include "core/audio/audio_file.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/report.h"
#include "core/features/listening/test_builder.h"
#include "core/features/playback/mixer.h"
#include "core/io/atomic_directory.h"

#include <format>

namespace {

using namespace sunder;
namespace fs = std::filesystem;

constexpr int rateHz = 16000;
constexpr int systemCount = 5;
constexpr Index itemLength = 10L * rateHz;

Signal loadTenSeconds(const fs::path& path) {
    std::vector<float> joined;
    for (const fs::path& file : listAudioFiles({&path, 1})) {
        joined.append_range(readMono(file, rateHz).audio.samples.reshaped());
        if (std::ssize(joined) >= itemLength) {
            break;
        }
    }
    joined.resize(itemLength);
    return Eigen::Map<const Signal>(joined.data(), itemLength);
}

/// Each system's output is `speech` plus an increasing level of `otherVoice`.
StimulusSource makeStimulusSource(const Signal& speech, const Signal& otherVoice, int itemCount) {
    return {.systems = std::vector<std::string>(systemCount, "System"),
            .rateHz = rateHz,
            .hasReference = true,
            .needsAlignment = true,
            .utteranceCount = itemCount,
            .loadOutputs = [=](int, const TaskContext&) {
                SystemOutputs outputs{.name = "speech", .reference = speech};
                for (int system = 1; system <= systemCount; ++system) {
                    outputs.systems.emplace_back(speech + 0.1F * static_cast<float>(system) * otherVoice);
                }
                return outputs;
            }};
}

void writeSyntheticRatings(const TestPlan& plan, int listenerCount, const fs::path& file) {
    Random random(1);
    ResponseTable set;
    for (int listener = 0; listener < listenerCount; ++listener) {
        for (const Trial& trial : makeGradedTrials(plan)) {
            Response response;
            for (const int condition : trial.conditionIndices | std::views::drop(1)) {
                const bool isReference = condition == trial.conditionIndices.front();
                response.values.push_back(isReference ? 100
                                                      : 10 + 4 * condition + static_cast<int>(random.nextInt(50)));
            }
            for (ResponseRecord& answer : makeResponseRecords(plan, trial, response)) {
                answer.listener = std::format("synthetic-{}", listener);
                set.records.push_back(std::move(answer));
            }
        }
    }
    writeFile(file, formatResponsesCsv(set), IfExists::Fail);
}

void measureAnalysis(const TestPlan& plan, int listenerCount, const fs::path& temporaryDirectory) {
    const std::array paths = {plan.directory, temporaryDirectory / std::format("{}.csv", listenerCount)};
    writeSyntheticRatings(plan, listenerCount, paths[1]);
    ListeningAnalysis analysis;
    const double seconds = bench::measureMedianSeconds(3, [&] { analysis = analyzeListeningFiles(paths); });
    const std::string size = std::format("{} listeners, {} ratings", listenerCount, analysis.responses.records.size());
    bench::printMeasurement("Analyse MUSHRA ratings", size, 1e3 * seconds, "ms");
    bench::printMeasurement("Export their report", size,
                            1e3 * bench::measureSeconds([&] {
                                exportListeningReport(analysis, makeUnusedPath(temporaryDirectory, "report"));
                            }),
                            "ms");
}

void measureTrial(const TestPlan& plan) {
    TrackSet tracks;
    const Trial trial = makeGradedTrials(plan).front();
    bench::printMeasurement("Load a MUSHRA trial", "9 sounds of 10 s",
                            1e3 * bench::measureMedianSeconds(5, [&] { tracks = loadTrial(plan, trial); }), "ms");
    Mixer mixer;
    mixer.setTrackSet(tracks);
    mixer.setLooping(true);
    mixer.play();
    std::vector<float> buffer(rateHz);
    bench::printMeasurement("Mix audio for playback", "1 s at 16 kHz",
                            1e3 * bench::measureMedianSeconds(101, [&] { mixer.render(buffer); }), "ms");
}

} // namespace

int main(int argc, char** argv) {
    const fs::path corpus = bench::parseCorpusArgument(argc, argv);
    const Signal speech = loadTenSeconds(corpus / "speech" / "test");
    const Signal otherVoice = loadTenSeconds(corpus / "speech" / "train");
    const fs::path temporaryDirectory = makeUnusedPath(fs::temp_directory_path(), "sunder-listening-bench");
    std::vector<TestPlan> plans;
    for (const int itemCount : {10, 100}) {
        const double seconds = bench::measureSeconds([&] {
            plans.push_back(buildListeningTest(makeStimulusSource(speech, otherVoice, itemCount), {},
                                               makeUnusedPath(temporaryDirectory, "test")));
        });
        bench::printMeasurement("Build a MUSHRA test",
                                std::format("{} systems, {} items of 10 s", systemCount, itemCount), seconds, "s");
    }
    measureTrial(plans.front());
    for (const int listenerCount : {20, 200}) {
        measureAnalysis(plans.front(), listenerCount, temporaryDirectory);
    }
    fs::remove_all(temporaryDirectory);
}
