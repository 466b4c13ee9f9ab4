#include "core/audio/audio_file.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/tables.h"
#include "core/features/experiment/tuning_audio.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/synthetic_pairs.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <algorithm>
#include <set>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class PairedExperimentTest : public QObject {
    Q_OBJECT

    static ExperimentOptions makeOptions(CorpusRequest corpus, std::vector<std::string> conditions) {
        return {.corpus = std::move(corpus),
                .conditions = std::move(conditions),
                .settings = applyPaperPreset({.rank = 8, .iterations = 10, .separationIterations = 10})};
    }

private Q_SLOTS:
    void withoutTrainingPairsMethodsKeepTheirDefaults() {
        const TemporaryDirectory scratch;
        ExperimentOptions options =
            makeOptions({.testPairs = writeSyntheticPairs(scratch.path(), 1, 2)}, {"wiener", "oracle_irm"});
        const ExperimentResults results = runExperiment(planExperiment(options), {.directory = scratch / "run"});
        QCOMPARE(results.cells.size(), 3U);
        const TunedSettings& wiener = results.cells.at({.condition = 1}).tuned;
        QVERIFY(!wiener.validationScore);
        QCOMPARE(wiener.settings.methodParameters.get("snr_floor"), getParameter("snr_floor").defaultValue);
        constexpr int siSdrColumn = 3;
        VERIFY_NEAR(computeAverage(results, {.column = siSdrColumn}).interval.value, 5, 0.5);

        const Summary summary = summarizeExperiment(results, std::nullopt);
        QCOMPARE_GT(summary.at({0, 0, 2, 0}).score.interval.value, summary.at({0, 0, 0, 0}).score.interval.value);
        QVERIFY(!isBestMean(results.plan, summary, {0, 0, 2, 0}));
        QVERIFY(isBestMean(results.plan, summary, {0, 0, 0, 0}) || isBestMean(results.plan, summary, {0, 0, 1, 0}));

        VERIFY_CONTAINS(readFile(scratch / "run/results.csv", 1 << 26),
                        ",undefined,snr_smoothing,snr_floor\nrecorded,,noisy,p1_0,1,");
        const std::string tables = readFile(scratch / "run/tables.md", 1 << 26);
        QVERIFY2(tables.contains("Mean scores of 4 test pairs") && !tables.contains("SNR"), tables.c_str());
        for (const auto& entry : fs::directory_iterator(scratch / "run/models")) {
            QVERIFY(!entry.path().filename().string().contains("dB_"));
        }
        VERIFY_CONTAINS(readFile(scratch / "run/experiment.json", 1 << 26), R"("format_version": 2)");
        QVERIFY(readExperiment(scratch / "run").isComplete());

        options.conditions = {"cre"};
        VERIFY_CONTAINS(captureErrorMessage([&] { planExperiment(options); }), "--train-clean and --train-noisy");
        options.conditions = {"wiener:snr_floor=-20/-10"};
        VERIFY_CONTAINS(captureErrorMessage([&] { planExperiment(options); }), "needs validation audio");
    }

    void trainingNoiseIsNoisyMinusClean() {
        const TemporaryDirectory scratch;
        const ExperimentPlan plan =
            planExperiment(makeOptions({.testPairs = writeSyntheticPairs(scratch / "test", 1, 1),
                                        .trainingPairs = writeSyntheticPairs(scratch / "train", 2, 3)},
                                       {"sparse:sparsity=1/2"}));
        const Splits& speech = plan.corpus.speech;
        const TuningSet set =
            TuningAudio(plan.corpus, 0, {loadRecordings(speech.train, 16000), loadRecordings(speech.valid, 16000)},
                        16000, {})
                .makeSet(0);
        QCOMPARE(set.training.noise.size(), 4U);
        const Signal expectedNoise = makeSyntheticNoise(1, 3004).normalized(); // that of p2_0
        VERIFY_NEAR(set.training.noise[0]->samples.normalized().dot(expectedNoise), 1, 1e-4);
        QCOMPARE(set.validation.size(), 2U);
        const Signal recorded = readAudio(scratch / "train/noisy/p3_0.wav").audio.samples;
        QVERIFY(set.validation[0]->samples == recorded);

        const ExperimentResults results = runExperiment(plan, {.directory = scratch / "run"});
        const CellResult& result = results.cells.at({.condition = 1});
        QVERIFY(result.tuned.validationScore.has_value());
        const Request request =
            makeUtteranceRequest(scratch / "run", readExperiment(scratch / "run").plan, {.condition = 1}, 1);
        VERIFY_NEAR(Pipeline().run(request)->scores.sdr.value(), result.columns[0].values[1], 1e-5);
    }

    void unequalAndSwappedPairsAreReported() {
        const TemporaryDirectory scratch;
        const PairedDirectories pairs = writeSyntheticPairs(scratch.path(), 1, 1);
        QVERIFY(planExperiment(makeOptions({.testPairs = pairs}, {})).warnings.empty());
        VERIFY_CONTAINS(planExperiment(makeOptions({.testPairs = {pairs.noisy, pairs.clean}}, {})).warnings.at(0),
                        "may be swapped");

        const Signal noisy = readAudio(pairs.noisy / "p1_1.wav").audio.samples;
        writeSignal(pairs.noisy / "p1_1.wav", noisy.head(15680));
        const ExperimentPlan plan = planExperiment(makeOptions({.testPairs = pairs}, {}));
        VERIFY_CONTAINS(plan.warnings.at(0), "p1_1.wav: differs in length");
        const SnapshotPtr snapshot = Pipeline().run(makeUtteranceRequest(scratch / "run", plan, {}, 1));
        QCOMPARE(snapshot->spectra->mixture->samples.size(), 15680);

        writeSignal(pairs.noisy / "p1_1.wav", noisy.head(8000));
        VERIFY_CONTAINS(captureErrorMessage([&] { planExperiment(makeOptions({.testPairs = pairs}, {})); }),
                        "p1_1.wav: lasts 0.50 s, but its clean reference");
    }

    void loadedAudioBecomesCorpus() {
        const TemporaryDirectory scratch;
        writeSyntheticCorpus(scratch / "corpus");
        const PairedDirectories pairs = writeSyntheticPairs(scratch.path(), 1, 1);
        Inputs inputs{.speech = {{scratch / "corpus/speech/train"}},
                      .noise = {{scratch / "corpus/noise/hiss/train.wav"}}};
        const Corpus splitCorpus = findCorpus(makeCorpusRequest(inputs));
        QVERIFY(!splitCorpus.isTestPaired && splitCorpus.speech.test.size() == 1);

        for (const char* name : {"p1_0.wav", "p1_1.wav"}) {
            inputs.testItems.push_back({AudioFileRef{pairs.noisy / name}, AudioFileRef{pairs.clean / name}});
        }
        ExperimentOptions options = makeOptions(makeCorpusRequest(inputs), {"standard"});
        options.validationSnrDb = 5;
        runExperiment(planExperiment(options), {.directory = scratch / "run"});
        const ExperimentResults loaded = readExperiment(scratch / "run");
        QVERIFY(loaded.isComplete() && loaded.plan.isPaired() && loaded.plan.options.corpus == options.corpus);
        QCOMPARE(computeAverage(loaded, {.condition = 1}).count, 2);
        const std::string command = formatExperimentCommand(loaded.plan.options);
        QVERIFY2(command.contains(" --test-mixture ") && command.contains(" --valid-snr 5") &&
                     !command.contains("--snr"),
                 command.c_str());
    }

    void repeatsShareConditionsWithoutSeed() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = makeOptions({.testPairs = writeSyntheticPairs(scratch.path(), 1, 1)}, {"logmmse"});
        options.repeats = 3;
        std::set<CellIndex> reportedCells;
        const ExperimentResults results =
            runExperiment(planExperiment(options),
                          {.directory = scratch / "run",
                           .onCell = [&](const CellIndex& cell, const CellResult&) { reportedCells.insert(cell); }});
        QVERIFY(results.isComplete() && reportedCells.size() == 6);
        QCOMPARE(std::distance(fs::directory_iterator(scratch / "run/models"), fs::directory_iterator()), 1);
        QCOMPARE(results.cells.at({.condition = 1, .repeat = 2}).tuned.settings.seed, 3U);
    }

    void manyConditionsAreTableRows() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = writeSyntheticCorpus(scratch.path());
        options.conditions = listConditionNames();
        options.snrsDb = {0};
        ExperimentResults results{.plan = makePlan(options, findCorpus(options.corpus))};
        for (const CellIndex& cell : results.plan.cells()) {
            const ScoreSeries series{.values = std::vector<double>(4, cell.condition)};
            results.cells[cell].columns.assign(results.plan.columns().size(), series);
        }
        const ExperimentTables tables = makeExperimentTables(results, summarizeExperiment(results, std::nullopt));
        const Table& overview = tables.overview.at(0);
        QCOMPARE(overview.rows.size(), results.plan.conditions.size());
        QCOMPARE(overview.rows[2][1], "2.00 [2.00, 2.00]");
        const auto firstOracle = std::ranges::find_if(results.plan.conditions, &Condition::isOracle);
        QVERIFY(isBoldCell(overview, firstOracle - results.plan.conditions.begin() - 1, 1));
        QVERIFY(!isBoldCell(overview, overview.rows.size() - 1, 1));
        QVERIFY(tables.scores.at(0).header == (std::vector<std::string>{"Score", "Method", "hiss", "rumble", "Mean"}));
        QCOMPARE(tables.improvements.at(0).rows.size(), 3 * overview.rows.size() - 6);
    }

    void onlyUntunedParametersAreShared() {
        QVERIFY(isSharedSetting("sparsity") && isSharedSetting("ratio_exponent"));
        QVERIFY(!isSharedSetting("lambda_s") && !isSharedSetting("snr_floor"));
    }
};

SUNDER_REGISTER_TEST(PairedExperimentTest)
#include "paired_experiment_test.moc"
