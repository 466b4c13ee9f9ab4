#include "core/audio/audio_file.h"
#include "core/base/parallel.h"
#include "core/features/experiment/corpus_audio.h"
#include "core/features/experiment/experiment_figures.h"
#include "core/features/experiment/outputs.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/store.h"
#include "core/io/model_file.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <algorithm>
#include <format>
#include <set>
#include <utility>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

constexpr int sdrColumnIndex = 0;
constexpr int stoiColumnIndex = 4;

std::string readOutputText(const fs::path& file) {
    return readFile(file, 1 << 26);
}

/// The contents of every file under `directory`, by relative path.
std::map<fs::path, std::string> readOutputTree(const fs::path& directory) {
    std::map<fs::path, std::string> contents;
    for (const auto& entry : fs::recursive_directory_iterator(directory)) {
        if (entry.is_regular_file()) {
            contents[entry.path().lexically_relative(directory)] = readOutputText(entry);
        }
    }
    return contents;
}

} // namespace

class ExperimentTest : public QObject {
    Q_OBJECT

    TemporaryDirectory sharedDirectory_;
    ExperimentOptions options_;
    ExperimentResults results_;

    [[nodiscard]] fs::path getFinishedRunPath() const { return sharedDirectory_ / "run"; }

    /// The shared experiment's options, on a copy of its corpus that a test may change.
    [[nodiscard]] ExperimentOptions copyCorpusTo(const TemporaryDirectory& scratch) const {
        ExperimentOptions options = options_;
        options.corpus.directory = scratch / "corpus";
        fs::copy(options_.corpus.directory, options.corpus.directory, fs::copy_options::recursive);
        return options;
    }

private Q_SLOTS:
    void initTestCase() {
        options_ = writeSyntheticCorpus(sharedDirectory_ / "corpus");
        results_ = runExperiment(planExperiment(options_), {.directory = getFinishedRunPath()});
    }

    void writesOneRowPerUtteranceAndCondition() {
        const QStringList lines =
            QString::fromStdString(readOutputText(getFinishedRunPath() / "results.csv")).trimmed().split('\n');
        QCOMPARE(lines.size(), 1 + 2 * 2 * 3 * 4);
        QCOMPARE(lines[0], "noise,snr_db,method,utterance,seed,lambda_s,lambda_n,mu,sparsity,sdr,sir,sar,si_sdr,stoi,"
                           "estoi,pesq,undefined");
        QVERIFY(lines[1].startsWith("hiss,0,noisy,u0,1,,,,,") && lines[1].contains("pesq: no PESQ program was given"));
        VERIFY_NEAR(lines[1].split(',')[12].toDouble(), 0, 0.3); // a mixture's SI-SDR is about its SNR
        VERIFY_NEAR(lines[25].split(',')[12].toDouble(), 5, 0.3);
        QCOMPARE_GT(computeImprovement(results_, {.condition = 1}, 0).interval.low, 1);
        VERIFY_CONTAINS(readOutputText(getFinishedRunPath() / "tables.md"), "PESQ is empty because");
        VERIFY_CONTAINS(readOutputText(getFinishedRunPath() / "tables.tex"), "\\toprule");
        VERIFY_CONTAINS(readOutputText(getFinishedRunPath() / "report.html"), "--rank 8 --iterations 10");
    }

    void tunedSettingsMaximizeValidationScoreAtEachSnr() {
        const fs::path& corpus = options_.corpus.directory;
        Pipeline pipeline;
        for (const int snr : {0, 1}) {
            double best = -100;
            Settings bestSettings;
            for (const auto& [lambdaS, lambdaN] : {std::pair{0.0, 0.0}, {0.0, 0.1}, {0.5, 0.0}, {0.5, 0.1}}) {
                Request request{.inputs = {.speech = {{corpus / "speech/train"}},
                                           .noise = {{corpus / "noise/hiss/train.wav"}},
                                           .testNoise = AudioFileRef{corpus / "noise/hiss/valid.wav"}},
                                .settings = options_.settings};
                request.settings.lambdaS = lambdaS;
                request.settings.lambdaN = lambdaN;
                request.settings.snrDb = 5 * snr;
                double score = 0;
                for (const int i : {0, 1}) {
                    request.inputs.testSpeech = {corpus / std::format("speech/valid/u{}.wav", i)};
                    request.inputs.testNoiseOffsetSeconds = 1.5 * i;
                    score += pipeline.run(request)->scores.sdr.value() / 2;
                }
                bestSettings = score > best ? request.settings : bestSettings;
                best = std::max(best, score);
            }
            const TunedSettings& tuned = results_.cells.at({.snr = snr, .condition = 2}).tuned;
            QVERIFY(tuned.settings == bestSettings);
            VERIFY_NEAR(tuned.validationScore.value(), best, 1e-6);
        }
    }

    void everyRowCanBeReproducedAndRendered() {
        const TemporaryDirectory scratch;
        fs::copy(getFinishedRunPath(), scratch.path(), fs::copy_options::recursive);
        const ExperimentResults loaded = readExperiment(scratch.path());
        QVERIFY(loaded.isComplete());
        Pipeline pipeline;
        for (const auto& [cell, result] : loaded.cells) {
            const SnapshotPtr snapshot = pipeline.run(makeUtteranceRequest(scratch.path(), loaded.plan, cell, 3));
            const Scores& scores = cell.condition == 0 ? snapshot->mixtureScores : snapshot->scores;
            VERIFY_NEAR(scores.sdr.value(), result.columns[sdrColumnIndex].values[3], 1e-5);
            const RenderedUtterance rendered = renderUtterance(scratch.path(), loaded.plan, cell, 3);
            VERIFY_NEAR(rendered.mixture->score(rendered.estimates[cell.condition]).stoi.value(),
                        result.columns[stoiColumnIndex].values[3], 1e-9);
        }
        QCOMPARE(pipeline.getTrainedDictionaryCount(), 0);
    }

    void resumedRunIsByteIdenticalForAnyThreadCount() {
        const TemporaryDirectory scratch;
        const ExperimentPlan plan = planExperiment(options_);
        setThreadLimit(1);
        const std::stop_source stop;
        int finishedCellCount = 0;
        const auto stopAtFifth = [&](const CellIndex&, const CellResult&) {
            std::ignore = ++finishedCellCount == 5 && stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, runExperiment(plan, {.directory = scratch.path(), .onCell = stopAtFifth}, {stop.get_token()}));
        setThreadLimit(0);
        QCOMPARE(readExperiment(scratch.path()).cells.size(), 5U);
        QVERIFY(!fs::exists(scratch / "results.csv"));

        std::set<std::string> activities;
        double lastFraction = 0;
        bool isMonotonic = true;
        const auto recordProgress = [&](std::string_view activity, double fraction) {
            activities.emplace(activity);
            isMonotonic = isMonotonic && fraction >= std::exchange(lastFraction, fraction) - 1e-9;
        };
        runExperiment(plan, {.directory = scratch.path()}, {.onProgress = recordProgress});
        QVERIFY(readOutputTree(scratch.path()) == readOutputTree(getFinishedRunPath()));
        QVERIFY(isMonotonic && lastFraction > 0.98);
        QVERIFY(activities.contains("Training Standard, rumble, 0 dB") &&
                !activities.contains("Training Standard, hiss, 0 dB"));
    }

    void mergedShardsAreByteIdenticalToSingleRun() {
        const TemporaryDirectory scratch;
        const ExperimentPlan& plan = results_.plan;
        for (const int count : {1, 4, 9}) {
            std::vector<CellIndex> all;
            for (int index = 1; index <= count; ++index) {
                all.append_range(listShardCells(plan, {index, count}));
            }
            std::ranges::sort(all);
            QVERIFY(all == plan.cells());
        }
        runExperiment(plan, {.directory = scratch / "a", .shard = Shard{1, 2}});
        VERIFY_CONTAINS(captureErrorMessage([&] { mergeExperiment(plan, {.directory = scratch / "a"}); }),
                        "lacks 6 of the 12 results");
        runExperiment(plan, {.directory = scratch / "b", .shard = Shard{2, 2}});
        mergeExperiment(plan, {.directory = scratch / "all", .shardDirectories = {scratch / "a", scratch / "b"}});
        QVERIFY(readOutputTree(scratch / "all") == readOutputTree(getFinishedRunPath()));

        ExperimentPlan other = plan;
        other.options.settings.seed = 2;
        VERIFY_CONTAINS(captureErrorMessage([&] {
                            mergeExperiment(other, {.directory = scratch / "c", .shardDirectories = {scratch / "a"}});
                        }),
                        "differs in seed");
    }

    void changedSettingsOrFilesInvalidateResults() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = copyCorpusTo(scratch);
        const fs::path directory = scratch / "run";
        fs::copy(getFinishedRunPath(), directory, fs::copy_options::recursive);
        const auto run = [&](IfExists ifDifferent) {
            return runExperiment(planExperiment(options), {directory, ifDifferent});
        };
        run(IfExists::Fail); // moving the corpus does not change the experiment
        const auto before = readOutputTree(directory);

        options.settings.rank = 9;
        VERIFY_CONTAINS(captureErrorMessage([&] { run(IfExists::Fail); }), "rank (8, now 9)");
        options.settings.rank = 8;
        writeSignal(options.corpus.directory / "noise/hiss/train.wav", makeSyntheticNoise(2, 999));
        VERIFY_CONTAINS(captureErrorMessage([&] { run(IfExists::Fail); }), "hiss train file train (changed)");
        QVERIFY(readOutputTree(directory) == before);

        run(IfExists::Replace);
        runExperiment(planExperiment(options), {.directory = scratch / "fresh"});
        QCOMPARE(readOutputText(directory / "results.csv"), readOutputText(scratch / "fresh/results.csv"));
        QVERIFY(readOutputText(directory / "results.csv") != before.at("results.csv"));

        const ExperimentPlan plan = planExperiment(options);
        writeSignal(options.corpus.directory / "speech/test/u1.wav", makeSyntheticSpeech(1, 998));
        VERIFY_CONTAINS(captureErrorMessage([&] { runExperiment(plan, {.directory = scratch / "late"}); }),
                        "u1.wav: has changed");
    }

    void readsAllCellsOfEarlierRelease() {
        const fs::path directory = getFixturePath("experiment-0.1.0");
        const ExperimentResults loaded = readExperiment(directory);
        QVERIFY(loaded.isComplete());
        const QStringList rows =
            QString::fromStdString(readOutputText(directory / "results.csv")).trimmed().split('\n').mid(1);
        QCOMPARE(std::ssize(loaded.cells), rows.size()); // it has one test utterance
        for (const auto& [cell, result] : loaded.cells) {
            VERIFY_NEAR(result.columns[sdrColumnIndex].values[0], rows[cell.condition].split(',')[9].toDouble(), 1e-3);
            if (cell.condition > 0) {
                const Model model = loadModel(ExperimentStore(directory, loaded.plan).getModelPath(cell));
                QVERIFY(model.settings.method == result.tuned.settings.method);
            }
        }
    }

    void resumingEarlierReleaseComputesNothing() {
        for (const char* name : {"experiment-0.1.0", "release-0.1.1/experiment"}) {
            const TemporaryDirectory scratch;
            fs::copy(getFixturePath(name), scratch.path(), fs::copy_options::recursive);
            const auto models = readOutputTree(scratch / "models");
            // The corpus does not exist, so computing any cell would throw.
            const ExperimentPlan plan = readExperiment(scratch.path()).plan;
            QVERIFY(runExperiment(plan, {scratch.path(), IfExists::Replace}).isComplete());
            QVERIFY(readOutputTree(scratch / "models") == models);
            QVERIFY(readExperiment(scratch.path()).isComplete());
            VERIFY_CONTAINS(readOutputText(scratch / "experiment.json"), R"("format_version": 1)");
        }
    }

    void readingRestoresRecordedGrids() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = options_;
        options.conditions = {"ortho"};
        options.snrsDb = {0};
        ExperimentPlan plan = planExperiment(options);
        const std::vector<double> grid{0.2, 2};
        plan.conditions[1].axes[0].values = grid;
        runExperiment(plan, {.directory = scratch.path()});
        const ExperimentResults loaded = readExperiment(scratch.path());
        QVERIFY(loaded.isComplete() && loaded.plan.conditions[1].axes[0].values == grid);
    }

    void rejectsUnrelatedOutputsAndCorruptManifests() {
        const TemporaryDirectory scratch;
        writeFile(scratch / "results.csv", "mine", IfExists::Fail);
        VERIFY_CONTAINS(captureErrorMessage([&] { runExperiment(results_.plan, {.directory = scratch.path()}); }),
                        "already contains a results.csv");
        QCOMPARE(readOutputText(scratch / "results.csv"), "mine");
        for (const auto& [text, message] : {std::pair{R"({"format_version": 3})", "newer Sunder"},
                                            {R"({"format_version": 1})", "is damaged"},
                                            {"{", "not valid JSON"}}) {
            writeFile(scratch / "experiment.json", text, IfExists::Replace);
            VERIFY_CONTAINS(captureErrorMessage([&] { readExperiment(scratch.path()); }), message);
        }
    }

    void validationListsInvalidFilesAndDuplicateAudio() {
        const TemporaryDirectory scratch;
        const ExperimentOptions options = copyCorpusTo(scratch);
        const fs::path& corpus = options.corpus.directory;
        const auto readSamples = [&](const char* name) -> Signal { return readAudio(corpus / name).audio.samples; };
        writeFile(corpus / "speech/test/broken.wav", "not audio", IfExists::Fail);
        writeSignal(corpus / "speech/valid/quiet.wav", Signal::Zero(16000));
        std::ignore = writeAudio(corpus / "speech/test/copy.flac", {16000, 0.3F * readSamples("speech/train/u1.wav")},
                                 AudioFormat::Flac16, IfExists::Fail);
        Signal overlapping = makeSyntheticNoise(2, 997);
        overlapping.head(12345) = readSamples("noise/hiss/train.wav").tail(12345);
        writeSignal(corpus / "noise/hiss/test.wav", overlapping);

        const std::string message = captureErrorMessage([&] { planExperiment(options); });
        QVERIFY2(message.contains("broken.wav: "), message.c_str());
        QVERIFY2(message.contains("quiet.wav: is silent"), message.c_str());
        QVERIFY2(message.contains("copy.flac: is test speech, but its audio is also training speech as "),
                 message.c_str());
        QVERIFY2(message.contains("speech/train/u1.wav"), message.c_str());
        QVERIFY2(message.contains("hiss/test.wav: is test noise, but its audio is also training noise"),
                 message.c_str());
        QCOMPARE(std::ranges::count(message, '\n'), 4);
    }

    void realCorpusHasNoDuplicateAudio() {
        SKIP_WITHOUT_DATA_SETS();
        Corpus corpus = findCorpus({.directory = getDataSetDirectory() / "corpus"});
        QVERIFY(validateCorpus(corpus, 16000).empty());
        QCOMPARE(corpus.noises.size(), 4U);
        QCOMPARE(corpus.speech.test.size(), 32U);
    }

    void meansExcludeUndefinedScores() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = copyCorpusTo(scratch);
        options.conditions = {"standard"};
        options.snrsDb = {0};
        options.repeats = 2;
        options.pesq = {"echo 4.644 #", {"p862.2"}};
        writeSignal(options.corpus.directory / "speech/test/v_silent.wav", Signal::Zero(16000));
        writeSignal(options.corpus.directory / "speech/test/=w<short>.wav", makeSyntheticSpeech(0.25, 996));
        const ExperimentResults results = runExperiment(
            planExperiment(options), {.directory = scratch / "run", .confirmedCommands = {options.pesq.command}});

        double sum = 0;
        for (const auto& [cell, result] : results.cells) {
            for (int utterance = 0; cell.condition == 1 && utterance < 5; ++utterance) {
                sum += result.columns[sdrColumnIndex].values[utterance];
            }
        }
        const Average average = computeAverage(results, {.condition = 1, .column = sdrColumnIndex});
        QCOMPARE(average.count, 5);
        VERIFY_NEAR(average.interval.value, sum / 20, 1e-9);
        QCOMPARE(computeImprovement(results, {.condition = 1, .column = stoiColumnIndex}, 0).count, 4);
        QVERIFY(results.cells.at({0, 0, 1, 0}).columns[sdrColumnIndex].values[1] !=
                results.cells.at({0, 0, 1, 1}).columns[sdrColumnIndex].values[1]);

        const std::string csv = readOutputText(scratch / "run/results.csv");
        QVERIFY2(csv.contains(",pesq_p862_2,"), csv.c_str());
        QVERIFY2(csv.contains("sdr: the speech reference is silent"), csv.c_str());
        QVERIFY2(csv.contains(",'=w<short>,"), csv.c_str());
        VERIFY_CONTAINS(readOutputText(scratch / "run/tables.md"), "| PESQ (P.862.2) | hiss | **4.64 (n = 5)** |");
        QVERIFY(!readOutputText(scratch / "run/report.html").contains("<short>"));
    }

    void improvementsUsePairedDifferences() {
        ExperimentResults results = results_;
        results.cells.at({.condition = 1}).columns[sdrColumnIndex].values = {-20, 0, 20, 40};
        results.cells.at({.condition = 2}).columns[sdrColumnIndex].values = {-19, 1, 21, 41};
        QCOMPARE(formatImprovement(computeImprovement(results, {.noise = 0, .condition = 2}, 1), 1, 4),
                 "+1.0 [+1.0, +1.0]");
    }

    void parsesAndValidatesConditionSyntax() {
        const Condition fixed = parseCondition(" CRE: Lambda-S=.70 :window=1024", {});
        QCOMPARE(fixed.key, "cre:lambda_s=0.7:window=1024");
        QCOMPARE(fixed.label, "CRE, λS 0.7, window 1024");
        QVERIFY(fixed.settings->lambdaS == 0.7 && fixed.axes.size() == 1 && fixed.axes[0].key == "lambda_n");
        QVERIFY(parseCondition("sparse", {}).axes.at(0).key == "sparsity");
        VERIFY_CONTAINS(parseCondition("refined", {}).label, "beyond the paper");
        for (const auto& [text, message] : {std::pair{"nmf", "Valid methods: standard, sparse, ortho"},
                                            {"", "Unknown method"},
                                            {"standard:mu=1", "no effect"},
                                            {"cre:rate=8000", "whole experiment"},
                                            {"cre:rank", "Cannot parse"},
                                            {"cre:rank=0", "rank cannot be"},
                                            {"cre:rank=2:rank=3", "twice"}}) {
            VERIFY_CONTAINS(captureErrorMessage([&] { parseCondition(text, {}); }), message);
        }
    }

    void barFigureHasOneSeriesPerShownCondition() {
        ExperimentResults results = results_;
        results.cells.erase(CellIndex{.noise = 1, .condition = 1});
        const Summary summary = summarizeExperiment(results, sdrColumnIndex);
        const BarFigure means = makeSummaryBarFigure(results.plan, summary, 0, sdrColumnIndex, SummaryQuantity::Mean);
        QVERIFY(means.groups == (std::vector<std::string>{"hiss", "rumble", "Mean"}));
        QCOMPARE(means.series.size(), 3U);
        QCOMPARE(means.series[2].bars[1].value, computeAverage(results, {.noise = 1, .condition = 2}).interval.value);
        QVERIFY(std::isnan(means.series[1].bars[1].value));

        const BarFigure improvements =
            makeSummaryBarFigure(results.plan, summary, 0, sdrColumnIndex, SummaryQuantity::Improvement);
        QCOMPARE(improvements.series.size(), 1U);
        QCOMPARE(improvements.series[0].bars[0].value,
                 computeImprovement(results, {.noise = 0, .condition = 2}, 1).interval.value);
        QVERIFY(std::isnan(improvements.series[0].bars[1].value)); // the baseline is unfinished
    }

    void scatterOmitsUnfinishedNoises() {
        ExperimentResults results = results_;
        results.cells.erase(CellIndex{.noise = 0, .condition = 1});
        const UtteranceScatter scatter =
            makeUtteranceScatter(results, {.slice = {.condition = 2}, .referenceCondition = 1, .utteranceStride = 2});
        QVERIFY(scatter.noises == std::vector{1});
        const auto& points = scatter.figure.series.at(0).points;
        QCOMPARE(points.size(), 2U);
        QCOMPARE(points[1].label, "u2");
        QCOMPARE(points[1].x, results.cells.at({.noise = 1, .condition = 1}).columns[sdrColumnIndex].values[2]);
        QCOMPARE(points[1].y, results.cells.at({.noise = 1, .condition = 2}).columns[sdrColumnIndex].values[2]);
    }
};

SUNDER_REGISTER_TEST(ExperimentTest)
#include "experiment_test.moc"
