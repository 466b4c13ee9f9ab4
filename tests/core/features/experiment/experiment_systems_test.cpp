#include "core/audio/audio_file.h"
#include "core/features/experiment/render.h"
#include "core/features/experiment/run.h"
#include "core/features/experiment/summary.h"
#include "core/io/escaping.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/synthetic_pairs.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ExperimentSystemsTest : public QObject {
    Q_OBJECT

    /// Two pairs, and a command that copies its input and appends one byte to calls.log.
    static ExperimentOptions makeCountingOptions(const TemporaryDirectory& scratch) {
        writeFile(scratch / "copy.sh", "echo >> \"$(dirname \"$0\")/calls.log\"; cp \"$1\" \"$2\"", IfExists::Fail);
        const std::string command = "sh " + quoteShellArgument((scratch / "copy.sh").string()) + " {input} {output}";
        return {.corpus = {.testPairs = writeSyntheticPairs(scratch.path(), 1, 1)},
                .conditions = {},
                .systems = {{.name = "Copy", .command = command}}};
    }

    static ExperimentResults runConfirmed(const ExperimentOptions& options, const fs::path& directory,
                                          IfExists ifDifferent = IfExists::Fail) {
        return runExperiment(
            planExperiment(options),
            {.directory = directory, .ifDifferent = ifDifferent, .confirmedCommands = listExperimentCommands(options)});
    }

private Q_SLOTS:
    void unconfirmedCommandsNeverRun() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = makeCountingOptions(scratch);
        QVERIFY_THROWS_EXCEPTION(UnconfirmedCommandError,
                                 runExperiment(planExperiment(options), {.directory = scratch / "run"}));
        options.pesq = {"touch " + quoteShellArgument((scratch / "pesq-ran").string()) + " #", {"p862"}};
        QVERIFY_THROWS_EXCEPTION(
            UnconfirmedCommandError,
            runExperiment(planExperiment(options),
                          {.directory = scratch / "run", .confirmedCommands = {options.systems[0].command}}));
        QVERIFY(!fs::exists(scratch / "calls.log") && !fs::exists(scratch / "pesq-ran") &&
                !fs::exists(scratch / "run"));
    }

    void commandRunsOnceForEachMixture() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = makeCountingOptions(scratch);
        options.repeats = 2;
        options.baseline = "copy";
        runConfirmed(options, scratch / "run");
        runConfirmed(options, scratch / "run");
        const ExperimentResults loaded = readExperiment(scratch / "run");
        QVERIFY(loaded.isComplete() && loaded.plan.baseline == 1);
        VERIFY_NEAR(computeImprovement(loaded, {.condition = 1}, 0).interval.value, 0, 0.01);

        const RenderedUtterance rendered = renderUtterance(scratch / "run", loaded.plan, {}, 1);
        QCOMPARE(rendered.failures[1], "");
        QVERIFY(rendered.estimates[1].isApprox(rendered.mixture->samples, 0.01F));
        const ExternalSystem opened =
            makeUtteranceRequest(scratch / "run", loaded.plan, {.condition = 1}, 1).system.value();
        QVERIFY(!opened.isCommand() && fs::exists(opened.path));

        fs::remove_all(scratch / "run/work/systems");
        VERIFY_CONTAINS(renderUtterance(scratch / "run", loaded.plan, {}, 1).failures[1], "no cached output");
        QCOMPARE(fs::file_size(scratch / "calls.log"), 2U);
    }

    void changedSystemInvalidatesItsResults() {
        const TemporaryDirectory scratch;
        const ExperimentOptions options = makeCountingOptions(scratch);
        runConfirmed(options, scratch / "run");
        writeFile(scratch / "copy.sh", "echo 'no model' >&2; exit 3", IfExists::Replace);
        VERIFY_CONTAINS(captureErrorMessage([&] { runConfirmed(options, scratch / "run"); }), "the system Copy (");
        const ExperimentResults results = runConfirmed(options, scratch / "run", IfExists::Replace);
        VERIFY_CONTAINS(describeSystemFailures(results).at(0), "Copy failed on 2 of 2 mixtures");
        VERIFY_CONTAINS(describeSystemFailures(results).at(0), "p1_0: the command exited with status 3: no model");
    }

    void missingOutputFailsOneMixtureAndIsRetried() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = writeSyntheticCorpus(scratch / "corpus");
        options.conditions = {};
        options.corpus.noises = {"hiss"};
        const ExperimentPlan mixturePlan = planExperiment(options);
        QCOMPARE(writeTestMixtures(mixturePlan, scratch / "late", IfExists::Fail), 8U);
        VERIFY_CONTAINS(
            captureErrorMessage([&] { writeTestMixtures(mixturePlan, scratch / "corpus/speech", IfExists::Replace); }),
            "contains the corpus's file");
        for (const fs::path& file : listAudioFiles(std::array{scratch / "late"})) {
            Signal delayed = Signal::Zero(16080);
            delayed.tail(16000) = readAudio(file).audio.samples.col(0);
            writeSignal(file, delayed);
        }
        fs::rename(scratch / "late/hiss/5dB/u2.wav", scratch / "u2.wav");
        options.systems = {{.name = "late", .path = scratch / "late"}};

        const ExperimentResults partial = runConfirmed(options, scratch / "run");
        const SystemSummary system = summarizeSystems(partial).at(0);
        QVERIFY(system.mixtureCount == 8 && system.failureCount == 1);
        QVERIFY(system.minLagSamples == 80 && system.maxLagSamples == 80);
        VERIFY_CONTAINS(system.firstFailure, "u2 in hiss at 5 dB: ");
        const Summary summary = summarizeExperiment(partial, 0);
        QVERIFY(hasFewerUtterances(partial.plan, summary, {1, 0, 1, 0}) &&
                !isBestMean(partial.plan, summary, {1, 0, 1, 0}));
        QVERIFY(isBestMean(partial.plan, summary, {0, 0, 1, 0})); // it equals the mixture
        const std::string csv = readFile(scratch / "run/results.csv", 1 << 26);
        QVERIFY2(csv.contains(",undefined,lag_samples\n") && csv.contains(",80\n") &&
                     csv.contains("the system failed: "),
                 csv.c_str());
        VERIFY_CONTAINS(readFile(scratch / "run/tables.md", 1 << 26), "late failed on 1 of 8 mixtures");

        fs::rename(scratch / "u2.wav", scratch / "late/hiss/5dB/u2.wav");
        QVERIFY(describeSystemFailures(runConfirmed(options, scratch / "run")).empty());
    }

    void unchangedCommandIsRetriedOnlyWhereItFailed() {
        const TemporaryDirectory scratch;
        const ExperimentOptions options = makeCountingOptions(scratch);
        // Only the first of the concurrent calls can create the directory.
        writeFile(scratch / "copy.sh",
                  "d=$(dirname \"$0\"); echo >> \"$d/calls.log\"; mkdir \"$d/first\" && exit 1; cp \"$1\" \"$2\"",
                  IfExists::Replace);
        QCOMPARE(summarizeSystems(runConfirmed(options, scratch / "run")).at(0).failureCount, 1);
        const ExperimentResults results = runConfirmed(options, scratch / "run");
        QCOMPARE(computeAverage(results, {.condition = 1}).count, 2);
        QCOMPARE(results.cells.at({.condition = 1}).systemLog.lagSamples.size(), 2U);
        QCOMPARE(fs::file_size(scratch / "calls.log"), 3U);
    }

    void systemNamesMustBeUnique() {
        for (const char* name : {"Wiener", "noisy", "MINE"}) {
            const ExperimentOptions options{.systems = {{.name = "mine", .path = "a"}, {.name = name, .path = "b"}}};
            VERIFY_CONTAINS(captureErrorMessage([&] { makePlan(options, {}); }), "is already the name");
        }
    }
};

SUNDER_REGISTER_TEST(ExperimentSystemsTest)
#include "experiment_systems_test.moc"
