#include "core/audio/audio_file.h"
#include "core/io/hash.h"
#include "core/io/model_file.h"
#include "core/model/parameters.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/fixtures.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <csignal>
#include <sys/resource.h>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class CommandsTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    const fs::path speech_ = directory_ / "speech.wav";
    const fs::path noise_ = directory_ / "noise.wav";
    const fs::path model_ = directory_ / "model.npz";

    CliRun runTrain(const fs::path& output, const std::vector<std::string>& extraArguments = {}) {
        std::vector<std::string> arguments{"train", "--speech", speech_, "--noise", noise_, "-o", output};
        arguments.append_range(std::array{"--rank", "4", "--iterations", "5", "--json"});
        arguments.append_range(extraArguments);
        return runCli(arguments);
    }

    /// Starts separating a pipe that stays open, and returns once the stems are being written.
    void startSeparationOfOpenPipe(QProcess& process, const fs::path& output) {
        std::string wav = encodeAudio({16000, makeSyntheticNoise(60, 1)}, AudioFormat::Wav16).bytes;
        wav.replace(40, 4, "\xff\xff\xff\xff");
        startCli(process, {"separate", model_, "-", "-o", output, "--force"});
        process.write(QByteArray::fromStdString(wav));
        while (process.bytesToWrite() > 0 && process.waitForBytesWritten(-1)) {
        }
    }

private Q_SLOTS:
    void initTestCase() {
        writeAudio(speech_, {16000, makeSyntheticSpeech(8, 1)}, IfExists::Fail);
        writeAudio(noise_, {16000, makeSyntheticNoise(8, 2)}, IfExists::Fail);
        saveModel(*getSmallModel(), model_, IfExists::Fail);
    }

    void usageErrorExitsWithStatusTwo() {
        QCOMPARE(runCli({}).status, 2);
        QCOMPARE(runCli({"frobnicate"}).status, 2);
        QCOMPARE(runCli({"separate", model_, speech_, "-o", directory_ / "x", "--format", "wma"}).status, 2);
        QCOMPARE(runTrain("").status, 2);
        VERIFY_CONTAINS(runCli({"info", speech_.string() + "@0,5-1"}).errors, "decimal point");
        const CliRun decimalCommaRun = runTrain(directory_ / "never.npz", {"--lambda-s", "0,5"});
        QCOMPARE(decimalCommaRun.status, 2);
        QCOMPARE(decimalCommaRun.output, "");
        VERIFY_CONTAINS(decimalCommaRun.errors, "--lambda-s");
        VERIFY_CONTAINS(decimalCommaRun.errors, "decimal point");
    }

    void everyParameterHasAFlag() {
        const CliRun help = runCli({"train", "--help"});
        VERIFY_SUCCEEDS(help);
        VERIFY_CONTAINS(help.output, "Examples:");
        for (const Parameter& entry : getParameters()) {
            VERIFY_CONTAINS(help.output, entry.flag() + " ");
        }
    }

    void infoReportsRmsOfChannelMean() {
        writeAudio(directory_ / "two.wav", {8000, Matrix{{0.5F, 0.1F}, {-0.8F, 0}}}, IfExists::Fail);
        const nlohmann::json info = runCli({"info", directory_ / "two.wav", "--json"}).json();
        QVERIFY(info["rate"] == 8000 && info["channels"] == 2 && info["frames"] == 2);
        VERIFY_NEAR(info["rms"], std::sqrt((0.09 + 0.16) / 2), 1e-7);
        QVERIFY(runCli({"info", model_, "--json"}).json()["settings"]["rank"] == 8);
        const CliRun missing = runCli({"info", directory_ / "gone\x1b[2J.wav"});
        QCOMPARE(missing.status, 1);
        VERIFY_CONTAINS(missing.errors, "gone?[2J.wav: cannot be read");
    }

    void trainMixAndSeparateReproduceThePipeline() {
        const TemporaryDirectory outputDirectory;
        const Request request{
            .inputs = {.speech = {{speech_, TimeRange{0, 4.5}}},
                       .noise = {{noise_}},
                       .testSpeech = AudioFileRef{speech_, TimeRange{6, 7}},
                       .testNoise = AudioFileRef{noise_},
                       .testNoiseOffsetSeconds = 7.5},
            .settings = {.lambdaS = 0.25, .rank = 4, .iterations = 5, .seed = 7, .gainExponent = 3, .snrDb = -5},
            .constraints = {.mutedBases = {1, 6}}};
        const SnapshotPtr expected = Pipeline().run(request);
        const CliRun trained = runCli({"train", "--speech", speech_.string() + "@0-4.5", "--noise", noise_, "-o",
                                       outputDirectory / "new/m.npz", "--lambda-s", "0.25", "--rank", "4",
                                       "--iterations", "5", "--seed", "7", "--threads", "1", "--json"});
        QCOMPARE(trained.errors, "");
        QVERIFY(trained.json()["speech"]["cross_error"] == expected->model->speech.history.back().crossError);
        QVERIFY(trained.json()["noise"]["files"][0]["sha256"] == computeFileSha256(noise_));
        VERIFY_SUCCEEDS(runCli({"mix", speech_.string() + "@6-7", noise_, "--snr", "-5", "--offset", "7.5", "-o",
                                outputDirectory / "a.wav"}));
        VERIFY_SUCCEEDS(runCli({"separate", outputDirectory / "new/m.npz", outputDirectory / "a.wav", "-o",
                                outputDirectory.path(), "--gain-exponent", "3", "--mute", "1,6"}));
        QVERIFY(readAudio(outputDirectory / "a.speech.wav")
                    .audio.samples.isApprox(expected->separation->speech.samples, 1e-6F));
    }

    void flagsOverrideThePresetInAnyOrder() {
        const TemporaryDirectory outputDirectory;
        const auto getSettings = [&](const std::vector<std::string>& flags) {
            std::vector<std::string> arguments{"--force"};
            arguments.append_range(flags);
            return runTrain(outputDirectory / "m.npz", arguments).json()["settings"];
        };
        const nlohmann::json paper = getSettings({"--lambda-n", "0.3", "--preset", "Paper"});
        QVERIFY(paper["lambda_s"] == 0.5 && paper["lambda_n"] == 0.3 && paper["sparsity"] == 0);
        QVERIFY(paper["window"] == 512 && paper["frame_stride"] == 1 && paper["protection"] == "off");
        QVERIFY(getSettings({"--preset", "paper", "--lambda-n", "0.3"}) == paper);
        QVERIFY(getSettings({})["protection"] == "on");
        QVERIFY(getSettings({"--preset", "recommended"}) == getSettings({}));
        const CliRun unknown = runTrain(outputDirectory / "never.npz", {"--preset", "best"});
        QCOMPARE(unknown.status, 2);
        VERIFY_CONTAINS(unknown.errors, "recommended and paper");
    }

    void trainReportsInvalidTrainingAudio() {
        const TemporaryDirectory outputDirectory;
        const auto trainWithNoise = [&](const std::string& noise, const std::string& lambdaN) {
            return runCli({"train", "--speech", speech_, "--noise", noise, "-o", outputDirectory / "m.npz", "--force",
                           "--rank", "10", "--preset", "paper", "--lambda-n", lambdaN, "--window", "128"});
        };
        const CliRun tooShort = trainWithNoise(noise_.string() + "@0-0.3", "0");
        QCOMPARE(tooShort.status, 1);
        VERIFY_CONTAINS(tooShort.errors, "too short");
        QVERIFY(!std::filesystem::exists(outputDirectory / "m.npz"));
        VERIFY_CONTAINS(trainWithNoise(speech_, "0").errors, "seems to hold speech");
        VERIFY_CONTAINS(trainWithNoise(noise_, "10").errors, "bases are dead");
    }

    void trainValidatesOutputPathFirst() {
        const std::string originalHash = computeFileSha256(model_);
        VERIFY_CONTAINS(runTrain(model_).errors, "already exists; --force");
        VERIFY_CONTAINS(runTrain(noise_, {"--force"}).errors, "is an input");
        QCOMPARE(computeFileSha256(model_), originalHash);
        // The output path is validated first, so the missing audio is never read.
        const CliRun blocked = runTrain(speech_ / "m.npz", {"--speech", directory_ / "gone"});
        QCOMPARE(blocked.status, 1);
        VERIFY_CONTAINS(blocked.errors, "cannot be created");
    }

    void tunedModelIsTrainedOnAllAudio() {
        const TemporaryDirectory outputDirectory;
        const CliRun run = runTrain(outputDirectory / "tuned.npz", {"--tune", "--snr", "5", "--lambda-n", "0.05"});
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.errors, "held out");
        const nlohmann::json tuning = run.json()["tuning"];
        QVERIFY(tuning["points"].size() > 3);
        for (const nlohmann::json& point : tuning["points"]) {
            QVERIFY(point["si_sdr"].is_number() && point["si_sdr"] <= tuning["chosen"]["si_sdr"]);
            QVERIFY(point["sdr"].is_number());
        }
        VERIFY_NEAR(tuning["unprocessed"]["si_sdr"], 5, 0.3);
        runTrain(outputDirectory / "plain.npz",
                 {"--snr", "5", "--lambda-n", "0.05", "--lambda-s", tuning["chosen"]["lambda_s"].dump()});
        QCOMPARE(computeFileSha256(outputDirectory / "tuned.npz"), computeFileSha256(outputDirectory / "plain.npz"));
    }

    void standardTuningGridIncludesZeroSparsity() {
        const TemporaryDirectory outputDirectory;
        const CliRun run = runTrain(outputDirectory / "tuned.npz", {"--tune", "--method", "standard"});
        VERIFY_SUCCEEDS(run);
        QCOMPARE(run.json()["tuning"]["points"].at(0).at("sparsity").get<double>(), 0.0);
    }

    void failedBatchItemSetsExitStatus() {
        const TemporaryDirectory outputDirectory;
        const std::vector<std::string> arguments{"separate", model_, model_, speech_, "-o", outputDirectory.path(),
                                                 "--json"};
        const CliRun first = runCli(arguments);
        QCOMPARE(first.status, 1);
        VERIFY_CONTAINS(first.errors, "model.npz: contains no audio");
        QVERIFY(first.json()["separated"] == 1 && first.json()["failed"] == 1);
        QVERIFY(runCli(arguments).json()["items"][1]["status"] == "skipped");
        VERIFY_CONTAINS(runCli({"separate", model_, speech_, "-o", outputDirectory.path(), "--seed", "2"}).errors,
                        "--force");
    }

    void pipedOutputMatchesFileOutput() {
        const TemporaryDirectory outputDirectory;
        for (const std::string format : {"float", "wav24", "flac16"}) {
            const std::string extension = format.starts_with("flac") ? ".flac" : ".wav";
            runCli({"separate", model_, speech_, "-o", outputDirectory.path(), "--format", format, "-f"});
            const CliRun piped = runCli({"separate", model_, "-", "-o", "-", "--format", format, "--stem", "noise"},
                                        readFile(speech_, 1e7) + std::string("LIST\4\0\0\0INFO", 12));
            QCOMPARE(piped.errors, "");
            writeFile(outputDirectory / "piped", piped.output, IfExists::Replace);
            const auto [audio, warning] = readAudio(outputDirectory / "piped");
            QCOMPARE(warning, "");
            QCOMPARE(audio.length(), 8 * 16000);
            QVERIFY(audio.samples == readAudio(outputDirectory / ("speech.noise" + extension)).audio.samples);
        }
        VERIFY_CONTAINS(runCli({"info", "-"}, readFile(speech_, 1e7).substr(0, 9000)).errors, "is cut off");
    }

    void signalPreservesExistingOutput() {
        for (const int signalNumber : {SIGINT, SIGTERM, SIGKILL}) {
            const TemporaryDirectory outputDirectory;
            writeFile(outputDirectory / "stdin.speech.wav", "earlier", IfExists::Fail);
            QProcess process;
            process.setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); }); // background jobs ignore it
            startSeparationOfOpenPipe(process, outputDirectory.path());
            QCOMPARE(process.state(), QProcess::Running);
            kill(static_cast<pid_t>(process.processId()), signalNumber);
            QVERIFY(process.waitForFinished(60'000));
            const CliRun run = finishCli(process);
            QCOMPARE(run.status, -1);
            QCOMPARE(run.errors.contains("stopped"), signalNumber != SIGKILL);
            QCOMPARE(readFile(outputDirectory / "stdin.speech.wav", 100), "earlier");
            QCOMPARE(std::ranges::distance(fs::directory_iterator(outputDirectory.path())), 1);
        }
    }

    void failedWriteLeavesNoPartialFile() {
        for (const char* format : {"float", "flac24"}) {
            const TemporaryDirectory outputDirectory;
            QProcess process;
            process.setChildProcessModifier([] {
                const rlimit fileSizeLimit{50'000, 50'000};
                setrlimit(RLIMIT_FSIZE, &fileSizeLimit);
            });
            startCli(process, {"separate", model_, noise_, "-o", outputDirectory.path(), "--format", format});
            const CliRun run = finishCli(process);
            QCOMPARE(run.status, 1);
            VERIFY_CONTAINS(run.errors, "cannot be written (File too large)");
            QVERIFY(fs::is_empty(outputDirectory.path()));
        }
    }
};

SUNDER_REGISTER_TEST(CommandsTest)
#include "commands_test.moc"
