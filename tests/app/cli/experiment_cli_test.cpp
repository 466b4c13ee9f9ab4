#include "core/features/experiment/outputs.h"
#include "core/io/escaping.h"
#include "core/io/files.h"
#include "tests/support/run_cli.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/synthetic_pairs.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ExperimentCliTest : public QObject {
    Q_OBJECT

    TemporaryDirectory sharedDirectory_;

    [[nodiscard]] std::vector<std::string> makeArguments(const fs::path& output,
                                                         const std::vector<std::string>& extraArguments = {}) const {
        std::vector<std::string> arguments{
            "experiment", "--snr", "-5,5",         sharedDirectory_ / "corpus",
            "-o",         output,  "--methods",    "standard,cre:lambda_s=0/0.5:lambda_n=0.1",
            "--rank",     "6",     "--iterations", "8"};
        arguments.append_range(extraArguments);
        return arguments;
    }

    static std::string readOutputs(const fs::path& directory) {
        return readFile(directory / "results.csv", 1 << 26) + readFile(directory / "report.html", 1 << 26);
    }

    /// Runs the command that the report in `outputDirectory` gives, which writes to "repeat".
    static CliRun runReportCommand(const fs::path& outputDirectory, const fs::path& workingDirectory) {
        const QString report = QString::fromStdString(readFile(outputDirectory / "report.html", 1 << 26));
        const QString command = report.section("<pre>sunder-cli", 1).section("</pre>", 0, 0).replace("&#39;", "'");
        QProcess shell;
        shell.setWorkingDirectory(QString::fromStdString(workingDirectory));
        shell.start("/bin/sh", {"-c", "\"$0\"" + command, getCliPath()});
        return finishCli(shell);
    }

private Q_SLOTS:
    void initTestCase() {
        writeSyntheticCorpus(sharedDirectory_ / "corpus");
        const CliRun run = runCli(makeArguments(sharedDirectory_ / "whole"));
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.output, "Mean SDR and PESQ at -5 dB SNR");
        VERIFY_CONTAINS(run.errors, "12/12 ");
    }

    void killedRunResumesWithIdenticalOutputs() {
        const TemporaryDirectory directory;
        // This PESQ program blocks from its 20th call on, so the process is always killed during the run.
        const std::string calls = quoteShellArgument((directory / "calls").string());
        const std::string blockFile = quoteShellArgument((directory / "hold").string());
        const std::vector<std::string> pesq{"--pesq-variants", "p862", "--pesq",
                                            "echo >> " + calls + "; while [ -e " + blockFile + " ] && [ $(wc -c < " +
                                                calls + ") -ge 20 ]; do sleep 0.05; done; echo 4.5 #"};
        writeFile(directory / "hold", "", IfExists::Fail);
        qputenv("TMPDIR", directory.path().c_str()); // collects the killed process's temporary files
        QProcess process;
        startCli(process, makeArguments(directory / "killed", pesq));
        qunsetenv("TMPDIR");
        QTRY_VERIFY_WITH_TIMEOUT(fs::exists(directory / "calls") && fs::file_size(directory / "calls") >= 20, 120'000);
        process.kill();
        QCOMPARE(finishCli(process).status, -1);
        fs::remove(directory / "hold");
        QVERIFY(!fs::is_empty(directory / "killed/work") && !fs::exists(directory / "killed/results.csv"));

        VERIFY_SUCCEEDS(runCli(makeArguments(directory / "killed", pesq)));
        VERIFY_SUCCEEDS(runCli(makeArguments(directory / "whole", pesq)));
        QVERIFY(readOutputs(directory / "killed") == readOutputs(directory / "whole"));
    }

    void shardsRunConcurrentlyInOneDirectory() {
        const TemporaryDirectory directory;
        std::array<QProcess, 3> shards;
        for (std::size_t i = 0; i < shards.size(); ++i) {
            startCli(shards[i], makeArguments(directory / "run", {"--shard", std::to_string(i + 1) + "/3"}));
        }
        for (QProcess& shard : shards) {
            VERIFY_SUCCEEDS(finishCli(shard));
        }
        const CliRun merged = runCli({"experiment", "-o", directory / "run", "--merge", "--json"});
        VERIFY_SUCCEEDS(merged);
        QVERIFY(merged.json()["summary"][0]["n"] == 4 && merged.json()["baseline"] == "standard");
        QVERIFY(readOutputs(directory / "run") == readOutputs(sharedDirectory_ / "whole"));
        VERIFY_SUCCEEDS(runCli({"experiment", "-o", directory / "copy", "--merge", directory / "run"}));
        QVERIFY(readOutputs(directory / "copy") == readOutputs(sharedDirectory_ / "whole"));
    }

    void reportCommandReproducesOutputs() {
        const TemporaryDirectory directory;
        fs::copy(sharedDirectory_ / "corpus", directory / "corpus", fs::copy_options::recursive);
        VERIFY_SUCCEEDS(runReportCommand(sharedDirectory_ / "whole", directory.path()));
        QVERIFY(readOutputs(directory / "repeat") == readOutputs(sharedDirectory_ / "whole"));
    }

    void pairedRunWithSystemIsReproducedByItsReport() {
        const TemporaryDirectory scratch;
        const PairedDirectories test = writeSyntheticPairs(scratch / "test", 1, 1);
        const PairedDirectories train = writeSyntheticPairs(scratch / "train", 2, 3);
        const CliRun run = runCli({"experiment",
                                   "--clean",
                                   test.clean,
                                   "--noisy",
                                   test.noisy,
                                   "--train-clean",
                                   train.clean,
                                   "--train-noisy",
                                   train.noisy,
                                   "--train-seconds",
                                   "3",
                                   "--methods",
                                   "standard",
                                   "--preset",
                                   "recommended",
                                   "--rank",
                                   "4",
                                   "--iterations",
                                   "4",
                                   "--system",
                                   "copy=cp {input} {output}",
                                   "--baseline",
                                   "copy",
                                   "-o",
                                   scratch / "run",
                                   "--json"});
        VERIFY_SUCCEEDS(run);
        QVERIFY(run.json()["baseline"] == "copy" && run.json()["summary"][0]["snr_db"].is_null());
        QVERIFY(run.json()["systems"][0]["failures"] == 0 && run.json()["systems"][0]["lag_samples"]["max"] == 0);
        VERIFY_CONTAINS(readFile(scratch / "run/experiment.json", 1 << 26), R"("protection": "on")");
        VERIFY_SUCCEEDS(runReportCommand(scratch / "run", scratch.path()));
        QVERIFY(readOutputs(scratch / "repeat") == readOutputs(scratch / "run"));
    }

    void failedSystemGivesOutputsAndExitStatusOne() {
        const TemporaryDirectory scratch;
        const PairedDirectories pairs = writeSyntheticPairs(scratch.path(), 1, 1);
        const auto runPaired = [&](const std::vector<std::string>& extraArguments) {
            std::vector<std::string> arguments{"experiment", "--clean", pairs.clean,    "--noisy",
                                               pairs.noisy,  "-o",      scratch / "run"};
            arguments.append_range(extraArguments);
            return runCli(arguments);
        };
        QCOMPARE(runPaired({"--snr", "0"}).status, 2);
        QCOMPARE(runPaired({"--methods", "cre"}).status, 2);
        VERIFY_SUCCEEDS(runPaired({"--write-mixtures", scratch / "mine"}));
        QVERIFY(fs::remove(scratch / "mine/p1_1.wav") && !fs::exists(scratch / "run"));
        const CliRun run = runPaired({"--system", "mine=" + (scratch / "mine").string()});
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.errors, "mine failed on 1 of 2 mixtures");
        QVERIFY2(run.output.contains("| Wiener") && run.output.contains("(n = 1)"), run.output.c_str());
    }

    void editedOutputIsReplacedOnlyWithForce() {
        const TemporaryDirectory scratch;
        const fs::path run = scratch / "run";
        fs::copy(sharedDirectory_ / "whole", run, fs::copy_options::recursive);
        VERIFY_SUCCEEDS(runCli(makeArguments(run)));
        for (const std::string_view name : outputNames) {
            const std::string original = readFile(run / name, 1 << 26);
            writeFile(run / name, original + "% edited\n", IfExists::Replace);
            const std::string_view deletedName = name == "tables.md" ? "tables.tex" : "tables.md";
            fs::remove(run / deletedName);
            const bool usesMerge = name == "summary.csv";
            const CliRun rejectedRun =
                runCli(usesMerge ? std::vector<std::string>{"experiment", "-o", run, "--merge"} : makeArguments(run));
            QCOMPARE(rejectedRun.status, 1);
            VERIFY_CONTAINS(rejectedRun.errors, "not replaced: " + std::string(name) + ". ");
            QVERIFY(readFile(run / name, 1 << 26) == original + "% edited\n" && fs::exists(run / deletedName));
            VERIFY_SUCCEEDS(runCli(makeArguments(run, {"--force"})));
            QVERIFY(readFile(run / name, 1 << 26) == original);
        }

        // Release 0.1.1 recorded no hashes.
        fs::remove(run / "work/outputs.json");
        writeFile(run / "tables.tex", "% edited\n", IfExists::Replace);
        VERIFY_CONTAINS(runCli(makeArguments(run)).errors, "not replaced: tables.tex. ");
    }

    void outputsContainNoAbsolutePaths() {
        const TemporaryDirectory scratch;
        const fs::path corpus = scratch / "my data/corpus";
        writeSyntheticCorpus(corpus);
        fs::rename(corpus / "noise", scratch / "noises");
        fs::resize_file(corpus / "speech/train/u0.wav", fs::file_size(corpus / "speech/train/u0.wav") * 3 / 4);
        // This PESQ program passes the check on identical signals, and then fails with its own path.
        writeFile(scratch / "pesq.sh", "cmp -s \"$1\" \"$2\" && echo 4.5 || { echo \"$0: no score\" >&2; exit 1; }",
                  IfExists::Fail);
        const auto verifyOutputs = [&] {
            for (const std::string_view name : outputNames) {
                const std::string text = readFile(scratch / "run" / name, 1 << 26);
                QVERIFY2(!text.contains(scratch.path().filename().string()), std::string(name).c_str());
            }
        };
        VERIFY_SUCCEEDS(
            runCli({"experiment", corpus / "", "--noise-folder", scratch / "noises", "-o", scratch / "run", "--methods",
                    "standard", "--snr", "0", "--rank", "4", "--iterations", "4", "--pesq-variants", "p862", "--pesq",
                    "sh " + quoteShellArgument((scratch / "pesq.sh").string())}));
        verifyOutputs();
        const std::string report = readFile(scratch / "run/report.html", 1 << 26);
        QVERIFY(report.contains("sunder-cli experiment corpus --noise-folder noises "));
        QVERIFY(report.contains("<li>corpus/speech/train/u0.wav: "));
        VERIFY_CONTAINS(readFile(scratch / "run/tables.md", 1 << 26), "pesq.sh");

        // The report changes without the corpus, and replaces its unedited predecessor.
        fs::remove_all(corpus);
        VERIFY_SUCCEEDS(runCli({"experiment", "-o", scratch / "run", "--merge"}));
        QVERIFY(readFile(scratch / "run/report.html", 1 << 26).contains("The examples could not be made"));
        verifyOutputs();
    }

    void exitStatusDistinguishesUsageErrorsFromInputErrors() {
        const TemporaryDirectory directory;
        for (const std::vector<std::string>& extraArguments :
             std::vector<std::vector<std::string>>{{"--shard", "0/2"},
                                                   {"--methods", "nmf"},
                                                   {"--snr", "loud"},
                                                   {"--baseline", "ortho"},
                                                   {"--pesq", "true"},
                                                   {"--tune-by", "mos"},
                                                   {"--repeats", "0"}}) {
            QVERIFY2(runCli(makeArguments(directory / "run", extraArguments)).status == 2, extraArguments[0].c_str());
        }
        QCOMPARE(runCli({"experiment", "-o", directory / "run", "--merge", "--rank", "3"}).status, 2);
        QCOMPARE(runCli(makeArguments(directory / "run", {"--noises", "wind"})).status, 1);
        QVERIFY(fs::is_empty(directory.path()));
        const CliRun other = runCli(makeArguments(sharedDirectory_ / "whole", {"--seed", "2"}));
        QCOMPARE(other.status, 1);
        VERIFY_CONTAINS(other.errors, "differs in seed (1, now 2)");
    }
};

SUNDER_REGISTER_TEST(ExperimentCliTest)
#include "experiment_cli_test.moc"
