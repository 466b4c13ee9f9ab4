#include "core/audio/audio_file.h"
#include "core/features/project/segments.h"
#include "core/io/files.h"
#include "core/io/model_file.h"
#include "core/model/presets.h"
#include "core/pipeline/test_set_summary.h"
#include "tests/support/fixtures.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <format>

using namespace sunder;
using namespace sunder::test;

class TestSetScoresTest : public QObject {
    Q_OBJECT

    static constexpr std::size_t itemCount = 3;

    static AudioFileRef writeSignal(const std::filesystem::path& file, const Signal& samples) {
        writeAudio(file, {16000, samples}, IfExists::Replace);
        return {file};
    }

    static Request makeRequest(const TemporaryDirectory& directory) {
        Request request{.inputs = {.speech = {writeSignal(directory / "speech.wav", makeSyntheticSpeech(4, 1))},
                                   .noise = {writeSignal(directory / "noise.wav", makeSyntheticNoise(4, 2))},
                                   .testNoise = writeSignal(directory / "test-noise.wav", makeSyntheticNoise(4, 3))},
                        .settings = {.rank = 8, .iterations = 12, .separationIterations = 10}};
        for (std::size_t index = 0; index < itemCount; ++index) {
            request.inputs.testItems.push_back({.testSpeech = writeSignal(directory / std::format("item{}.wav", index),
                                                                          makeSyntheticSpeech(1.5, 10 + index)),
                                                .testNoiseOffsetSeconds = computeNoiseOffsetSeconds(index)});
        }
        request.inputs.showTestItem(request.inputs.testItems.front());
        return request;
    }

    static void compareWithPipeline(Pipeline& pipeline, Request request, const RequestLimiter& limitRequest = {}) {
        const std::vector<TestItemScores> results = computeTestSetScores(pipeline, request, limitRequest);
        QCOMPARE(results.size(), request.inputs.testItems.size());
        for (std::size_t index = 0; index < results.size(); ++index) {
            request.inputs.showTestItem(request.inputs.testItems[index]);
            const SnapshotPtr expected = pipeline.run(limitRequest ? limitRequest(request, pipeline, {}) : request);
            QCOMPARE(results[index].error, "");
            VERIFY_NEAR(results[index].scores.sdr.value(), expected->scores.sdr.value(), 1e-4);
            VERIFY_NEAR(results[index].scores.stoi.value_or(0), expected->scores.stoi.value_or(0), 1e-5);
            VERIFY_NEAR(results[index].mixtureScores.sdr.value(), expected->mixtureScores.sdr.value(), 1e-4);
        }
    }

private Q_SLOTS:
    // All requests share one pipeline, so that a cache key which omits an input fails too.
    void itemsEqualShownResults() {
        const TemporaryDirectory directory;
        Pipeline pipeline;
        Request request = makeRequest(directory);
        compareWithPipeline(pipeline, request);
        request.constraints.mutedBases = {0, 1, 9};
        compareWithPipeline(pipeline, request);
        request.constraints = {};
        request.settings.snrDb = 5;
        for (const Method method : {Method::Wiener, Method::OracleIrm, Method::Cre}) {
            request.settings = selectMethod(request.settings, method);
            compareWithPipeline(pipeline, request);
        }
        saveModel(*getSmallModel(), directory / "model.npz", IfExists::Fail);
        request.inputs.model = directory / "model.npz";
        request.settings.seed = 77;
        compareWithPipeline(pipeline, request);
    }

    void recordingsUseTheirLimitedTimeRange() {
        const TemporaryDirectory directory;
        Pipeline pipeline;
        Request request = makeRequest(directory);
        request.settings = selectMethod(request.settings, Method::Wiener);
        request.inputs.testNoise.reset();
        for (std::size_t index = 0; index < itemCount; ++index) {
            const Signal samples = makeSyntheticSpeech(1.5, 10 + index) + makeSyntheticNoise(1.5, index);
            request.inputs.testItems[index].mixture =
                writeSignal(directory / std::format("noisy{}.wav", index), samples);
        }
        request.inputs.testItems[1].mixture->range = TimeRange{0.25, 1.25};
        request.inputs.showTestItem(request.inputs.testItems.front());
        compareWithPipeline(pipeline, request, limitSegmentDuration);
    }

    void failureAffectsOnlyItsItem() {
        const TemporaryDirectory directory;
        Pipeline pipeline;
        const Request request = makeRequest(directory);
        const std::vector<TestItemScores> intact = computeTestSetScores(pipeline, request);
        writeFile(directory / "item0.wav", "no audio", IfExists::Replace);
        const std::vector<TestItemScores> results = computeTestSetScores(pipeline, request);
        VERIFY_CONTAINS(results[0].error, "item0.wav");
        QVERIFY(!results[0].scores.sdr && !results[0].mixtureScores.sdr);
        QCOMPARE(results[2].scores.sdr.value(), intact[2].scores.sdr.value());
        const TestSetSummary summary = summarizeTestSet(request.inputs.testItems, results);
        QCOMPARE(summary.means.front().itemCount, itemCount - 1);
        QCOMPARE(summary.failures.size(), 1U);
    }

    void commandRunsOnceForEachItemAfterConfirmation() {
        const TemporaryDirectory directory;
        Pipeline pipeline;
        Request request = makeRequest(directory);
        writeFile(directory / "copy.sh", "echo >> \"$(dirname \"$0\")/runs\"\ncp \"$1\" \"$2\"\n", IfExists::Fail);
        request.system = ExternalSystem{
            .name = "copy", .command = std::format("sh '{}' {{input}} {{output}}", (directory / "copy.sh").string())};
        VERIFY_CONTAINS(captureErrorMessage([&] { computeTestSetScores(pipeline, request); }), "confirmed");
        QVERIFY(!std::filesystem::exists(directory / "runs"));

        pipeline.systemRunner().confirmCommand(request.system->command);
        computeTestSetScores(pipeline, request);
        for (const TestItemScores& result : computeTestSetScores(pipeline, request)) {
            VERIFY_NEAR(result.scores.sdr.value(), result.mixtureScores.sdr.value(), 0.01);
            QCOMPARE(result.lagSeconds.value(), 0.0);
        }
        QCOMPARE(std::filesystem::file_size(directory / "runs"), itemCount);
        QVERIFY(coversTestSet(request));
        request.system = ExternalSystem{.name = "file", .path = directory / "item0.wav"};
        QVERIFY(!coversTestSet(request));
    }

    void improvementsArePaired() {
        std::vector<TestItem> items;
        std::vector<TestItemScores> results;
        for (const double unprocessedDb : {-10.0, 0.0, 4.0, 30.0}) {
            items.push_back({.testSpeech = AudioFileRef{"item.wav"}});
            results.push_back({.scores = {.sdr = unprocessedDb + 2}, .mixtureScores = {.sdr = unprocessedDb}});
        }
        results.back().scores = Scores::makeUndefined("timed out");
        const TestSetSummary summary = summarizeTestSet(items, results);
        const MeanScore& mean = summary.means.front();
        VERIFY_NEAR(mean.interval.value, 0, 1e-12);
        const double halfWidth = 4.302652730 * std::sqrt(52.0 / 3); // t(2), and the variance of -8, 2 and 6
        VERIFY_NEAR(mean.interval.low, -halfWidth, 1e-6);
        VERIFY_NEAR(mean.interval.high, halfWidth, 1e-6);
        QCOMPARE(mean.exclusionReason, "timed out");
        VERIFY_NEAR(summary.mixtureMeans.front().interval.value, 6, 1e-12);
        VERIFY_NEAR(summary.improvements.front().interval.low, 2, 1e-12);
        VERIFY_NEAR(summary.improvements.front().interval.high, 2, 1e-12);
    }
};

SUNDER_REGISTER_TEST(TestSetScoresTest)
#include "test_set_scores_test.moc"
