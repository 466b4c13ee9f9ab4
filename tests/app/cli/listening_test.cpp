#include "core/audio/loudness.h"
#include "core/features/experiment/run.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/test_builder.h"
#include "core/features/project/project_file.h"
#include "core/io/files.h"
#include "tests/support/run_cli.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <set>

// Every rating here is synthetic.

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class ListeningTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory scratch_;
    const Signal speech_ = makeSyntheticSpeech(1.5, 1);
    const Signal noise_ = makeSyntheticNoise(1.5, 2);
    TestPlan plan_;

    static std::string joinLines(const std::vector<std::string>& lines) {
        return {std::from_range, lines | std::views::join_with('\n')};
    }

private Q_SLOTS:
    void initTestCase() {
        for (const std::string name : {"one", "two"}) {
            const Signal speech = name == "one" ? speech_ : makeSyntheticSpeech(1.5, 3);
            Signal delayed = Signal::Zero(speech.size());
            delayed.tail(speech.size() - 160) = 30 * speech.head(speech.size() - 160);
            writeSignal(scratch_ / "clean" / (name + ".wav"), speech);
            writeSignal(scratch_ / "late" / (name + ".wav"), delayed);
            writeSignal(scratch_ / "stems" / (name + ".speech.wav"), 1e-4F * (speech + 0.3F * noise_));
            writeSignal(scratch_ / "stems" / (name + ".noise.wav"), noise_);
        }
        writeSignal(scratch_ / "clean" / "unmatched.wav", speech_);
        const CliRun run =
            runCli({"listening", "build", scratch_ / "late", "no: \"λ\"=" + (scratch_ / "stems").string(),
                    "--reference", scratch_ / "clean", "--name", "Synthetic", "-o", scratch_ / "test"});
        VERIFY_SUCCEEDS(run);
        plan_ = readTestPlan(scratch_ / "test");
    }

    void stimuliAreAlignedWithEqualLengthAndLoudness() {
        QCOMPARE(plan_.conditions,
                 (std::vector<std::string>{"late", "no: \"λ\"", "reference", "anchor35", "anchor70"}));
        QCOMPARE(plan_.items.size(), 2U);
        VERIFY_CONTAINS(joinLines(plan_.notes), "one: late was 10.0 ms late");
        VERIFY_CONTAINS(joinLines(plan_.notes), "unmatched is left out");
        VERIFY_CONTAINS(joinLines(plan_.listProtocolDeviations()), "Items: 2");
        for (int condition = 0; condition < 5; ++condition) {
            const Signal stimulus = loadStimulus(plan_, 0, condition);
            QCOMPARE(stimulus.size(), speech_.size() - 160);
            VERIFY_NEAR(*measureLevel(stimulus, 16000).lufs, stimulusLufs, 0.01);
        }
        QVERIFY((loadStimulus(plan_, 0, 0) - loadStimulus(plan_, 0, 2)).cwiseAbs().maxCoeff() < 1e-6);
        QVERIFY(plan_.items[0].stimuli[1].sdr > 0 && plan_.items[0].stimuli[1].stoi > 0);
    }

    void mergingTestCopiesDropsDuplicates() {
        const TemporaryDirectory scratch;
        const auto completeSession = [&](const char* machine, const char* code) {
            for (ListenerSession session(readTestPlan(scratch / machine), code); !session.isFinished();) {
                const auto computeScore = [](int condition) { return condition == 2 ? 100 : 10 * condition; };
                session.submitResponse(
                    {.values = {std::from_range, session.trial().conditionIndices | std::views::drop(1) |
                                                     std::views::transform(computeScore)}});
            }
        };
        fs::copy(plan_.directory, scratch / "a", fs::copy_options::recursive);
        completeSession("a", "ann");
        fs::copy(scratch / "a", scratch / "b", fs::copy_options::recursive);
        completeSession("a", "bo");
        completeSession("b", "cy");
        completeSession("b", "bo");
        const CliRun run =
            runCli({"listening", "analyse", scratch / "a", scratch / "b", "--json", "-o", scratch / "report"});
        VERIFY_SUCCEEDS(run);
        QCOMPARE(run.json()["listeners"].get<double>(), 3.0);
        QCOMPARE(run.json()["excluded"].dump(), "[]");
        QCOMPARE(run.json()["conditions"]["anchor35"]["n"].get<double>(), 6.0);
        QCOMPARE(run.json()["conditions"]["anchor35"]["median"].get<double>(), 30.0);
        VERIFY_CONTAINS(readFile(scratch / "report" / "report.html", 1'000'000), "BS.1534-3 advises 5");
        QVERIFY(fs::exists(scratch / "report" / "quality-against-stoi.svg"));

        const fs::path foreign = scratch / "foreign.csv";
        writeFile(foreign, "session_test_id,session_uuid,trial_id,rating_stimulus,rating_score\nother,u,i,a,5\n",
                  IfExists::Fail);
        VERIFY_CONTAINS(captureErrorMessage([&] { importResponses(plan_, {&foreign, 1}); }),
                        "row 2 belongs to the test other");
        writeFile(foreign, "session_uuid,trial_id,rating_stimulus,rating_score\nu,i,a,500\n", IfExists::Replace);
        const CliRun invalidRun = runCli({"listening", "analyse", foreign});
        QCOMPARE(invalidRun.status, 1);
        VERIFY_CONTAINS(std::string(invalidRun.errors), "foreign.csv: row 2");
        QCOMPARE(runCli({"listening", "build", "-o", scratch / "none"}).status, 2);
    }

    void outputFilesContainNoAbsolutePaths() {
        const TemporaryDirectory scratch;
        writeSignal(scratch / "my takes/cut.wav", speech_ + 0.3F * noise_);
        fs::resize_file(scratch / "my takes/cut.wav", fs::file_size(scratch / "my takes/cut.wav") / 2);
        fs::create_directory(scratch / "shared");
        VERIFY_SUCCEEDS(runCli({"listening", "build", scratch / "my takes/cut.wav", "--reference",
                                scratch_ / "clean/one.wav", "-o", scratch / "shared/test"}));
        writeFile(scratch / "old.csv", "trial_id,rating_stimulus,rating_score,rating_time\ni,cut,50,9\ni,ref",
                  IfExists::Fail);
        const CliRun run = runCli(
            {"listening", "analyse", scratch / "shared/test", scratch / "old.csv", "-o", scratch / "shared/report"});
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.errors, "old.csv: row 3 is truncated");
        VERIFY_SUCCEEDS(runCli({"listening", "export", scratch / "shared/test", "-o", scratch / "shared/web"}));
        VERIFY_CONTAINS(readFile(scratch / "shared/report/report.html", 1'000'000), "cut.wav: ");
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch / "shared")) {
            QVERIFY2(entry.is_directory() || !readFile(entry, 10'000'000).contains(scratch.path().filename().string()),
                     entry.path().c_str());
        }
    }

    void storesBriefingFromFilesAndFlags() {
        const TemporaryDirectory scratch;
        writeFile(scratch / "consent.txt", std::string("\xFF\xFEO\0K\0\r\0\n\0\xE9\0", 12), IfExists::Fail);
        writeFile(scratch / "questions.txt", "Age [18..99]\r\n\r\n", IfExists::Fail);
        const auto runBuild = [&](const char* question) {
            return runCli({"listening", "build", "--question", question, scratch_ / "late", "--reference",
                           scratch_ / "clean", "--consent", scratch / "consent.txt", "--questionnaire",
                           scratch / "questions.txt", "-o", scratch / "test"});
        };
        QCOMPARE(runBuild("Hearing [normal]").status, 2);
        VERIFY_SUCCEEDS(runBuild("Hearing [normal | impaired]"));
        const Briefing briefing = readTestPlan(scratch / "test").options.briefing;
        QCOMPARE(briefing.consent, "OK\né");
        QVERIFY(briefing.questions == parseQuestions("Age [18..99]\nHearing [normal | impaired]"));
    }

    void commandProcessesNoisyFiles() {
        const TemporaryDirectory scratch;
        std::vector<std::string> arguments = {
            "listening",        "build", "--system",      "copy=cp {input} {output}", "--reference",
            scratch_ / "clean", "-o",    scratch / "test"};
        QCOMPARE(runCli(arguments).status, 2);
        arguments.insert(arguments.end(), {"--noisy", scratch_ / "stems"});
        VERIFY_SUCCEEDS(runCli(arguments));
        const TestPlan plan = readTestPlan(scratch / "test");
        QCOMPARE(plan.conditions.at(0), "copy");
        QCOMPARE(plan.conditions.at(1), "Untouched mixture");
        VERIFY_NEAR(plan.items.at(1).stimuli.at(0).sdr, plan.items.at(1).stimuli.at(1).sdr, 0.01);
    }

    void projectCommandNeedsConfirmationFlag() {
        const TemporaryDirectory scratch;
        writeSignal(scratch / "noise.wav", noise_);
        Request request{.inputs = {.testSpeech = AudioFileRef{scratch_ / "clean/one.wav"},
                                   .testNoise = AudioFileRef{scratch / "noise.wav"}}};
        request.settings.method = Method::Wiener;
        const ExternalSystem system{.name = "copy",
                                    .command = "sh -c 'cp $0 $1; echo >> " + (scratch / "marker").string() +
                                               "' {input} {output}"};
        saveProject({{request, {{"Wiener", request}, {"copy", makeExternalSystemPin(request, system).request}}}},
                    scratch / "p.sunder", IfExists::Fail);
        std::vector<std::string> arguments = {
            "listening", "build",         "--project", scratch / "p.sunder", "--system", "typed=cp {input} {output}",
            "-o",        scratch / "test"};
        const CliRun refused = runCli(arguments);
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.errors, system.command);
        VERIFY_CONTAINS(refused.errors, "--confirm-commands");
        QVERIFY(!fs::exists(scratch / "marker"));
        arguments.emplace_back("--confirm-commands");
        VERIFY_SUCCEEDS(runCli(arguments));
        QVERIFY(fs::exists(scratch / "marker"));
        VERIFY_CONTAINS(joinLines(readTestPlan(scratch / "test").conditions), "Wiener\ncopy\ntyped\nUntouched mixture");
    }

    void buildsTestFromPairedExperimentWithSystems() {
        const TemporaryDirectory scratch;
        for (const int index : {1, 2, 3}) {
            const std::string name = "u" + std::to_string(index) + ".wav";
            const Signal speech = makeSyntheticSpeech(1.5, index);
            const Signal noise = noise_ * (0.1F * speech.norm() / noise_.norm()); // 20 dB SNR
            writeSignal(scratch / "clean" / name, speech);
            writeSignal(scratch / "noisy" / name, speech + noise);
            writeSignal(scratch / (index == 2 ? "unused" : "rival") / name, speech + 0.5F * noise);
        }
        const ExperimentOptions options{.corpus = {.testPairs = {scratch / "clean", scratch / "noisy"}},
                                        .conditions = {"wiener"},
                                        .systems = {{.name = "rival", .path = scratch / "rival"}}};
        runExperiment(planExperiment(options), {.directory = scratch / "run"});
        const CliRun run = runCli({"listening", "build", "--experiment", scratch / "run", "-o", scratch / "test"});
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.errors, "u2 is left out. rival failed");
        const TestPlan plan = readTestPlan(scratch / "test");
        QCOMPARE(plan.items.size(), 2U);
        VERIFY_NEAR(plan.items[0].snrDb, 20, 0.01);
        QCOMPARE(joinLines(plan.trainingData), "none\nnone\nnot known (external system)");
    }

    void buildsTestFromExperiment() {
        const TemporaryDirectory scratch;
        const ExperimentResults results =
            runExperiment(planExperiment(writeSyntheticCorpus(scratch / "corpus")), {.directory = scratch / "run"});
        const CliRun run = runCli({"listening", "build", "--experiment", scratch / "run", "--methods", "noisy",
                                   "--kind", "preference", "--utterances", "4", "-o", scratch / "test"});
        VERIFY_SUCCEEDS(run);
        const TestPlan plan = readTestPlan(scratch / "test");
        QCOMPARE(plan.items.size(), 4U);
        std::set<std::string> utterances;
        for (const ListeningItem& item : plan.items) {
            utterances.insert(item.id.substr(7, 2));
            const auto containsStimulusSdr = [&](const auto& cell) {
                return std::ranges::any_of(cell.second.columns[0].values,
                                           [&](double sdr) { return std::abs(sdr - item.stimuli[0].sdr) < 1e-4; });
            };
            QVERIFY(std::ranges::any_of(results.cells, containsStimulusSdr));
        }
        QCOMPARE(utterances.size(), 4U);
    }
};

SUNDER_REGISTER_TEST(ListeningTest)
#include "listening_test.moc"
