#include "core/io/files.h"
#include "tests/support/run_cli.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <algorithm>
#include <cmath>

using namespace sunder;
using namespace sunder::test;

class ScoreDirectoriesTest : public QObject {
    Q_OBJECT

    const TemporaryDirectory directory_;

    [[nodiscard]] CliRun runScore(const char* estimate, const std::vector<std::string>& extraArguments) const {
        std::vector<std::string> arguments{"score", directory_ / estimate, "--reference", directory_ / "clean"};
        arguments.append_range(extraArguments);
        return runCli(arguments);
    }

private Q_SLOTS:
    // The mixtures have an SI-SDR of 0 dB, and the estimates 10, 20 and 30 dB. The estimate u1 is 400 samples late.
    void initTestCase() {
        for (int index = 0; index < 3; ++index) {
            const std::string name = "u" + std::to_string(index);
            const Signal speech = makeSyntheticSpeech(1, index + 1);
            Signal noise = makeSyntheticNoise(1, index + 10);
            noise = ((noise - noise.dot(speech) / speech.squaredNorm() * speech).normalized() * speech.norm()).eval();
            Signal estimate = Signal::Zero(speech.size() + (index == 1 ? 400 : 0));
            estimate.tail(speech.size()) = speech + static_cast<float>(std::pow(10.0, -0.5 * (index + 1))) * noise;
            writeSignal(directory_ / "clean" / (name + ".wav"), speech);
            writeSignal(directory_ / "noise" / (name + ".wav"), noise);
            writeSignal(directory_ / "noisy" / (name + ".WAV"), speech + noise);
            writeSignal(directory_ / "stems" / (name + ".speech.wav"), estimate);
            writeSignal(directory_ / "stems" / (name + ".noise.wav"), noise);
        }
        writeSignal(directory_ / "partial/u0.wav", makeSyntheticSpeech(1, 1) + 0.1F * makeSyntheticNoise(1, 2));
        writeSignal(directory_ / "partial/extra.wav", makeSyntheticSpeech(1, 1));
        writeFile(directory_ / "partial/u1.wav", "not audio", IfExists::Fail);
    }

    void itemsMeansAndIntervalsAreReported() {
        const CliRun run =
            runScore("stems", {"--mixture", directory_ / "noisy", "--noise-reference", directory_ / "noise", "--json"});
        VERIFY_SUCCEEDS(run);
        nlohmann::json json = run.json();
        QCOMPARE(json["items"].size(), 3U);
        QVERIFY(json["items"][0]["lag_samples"] == 0 && json["items"][1]["lag_samples"] == 400);
        QVERIFY(json["items"][2]["name"] == "u2" && json["count"]["sir"] == 3);
        VERIFY_NEAR(json["items"][2]["si_sdr"].get<double>(), 30, 0.01);
        VERIFY_NEAR(json["mean"]["si_sdr"].get<double>(), 20, 0.01);
        // Student's t quantile for 2 degrees of freedom is 4.3027, and the standard deviation is 10.
        VERIFY_NEAR(json["interval"]["si_sdr"][1].get<double>(), 20 + 43.027 / std::sqrt(3), 0.05);
        VERIFY_NEAR(json["unprocessed"]["mean"]["si_sdr"].get<double>(), 0, 0.01);
        VERIFY_NEAR(json["improvement"]["mean"]["stoi"].get<double>(),
                    json["mean"]["stoi"].get<double>() - json["unprocessed"]["mean"]["stoi"].get<double>(), 1e-9);
    }

    void textAndCsvListTheItems() {
        const std::vector<std::string> arguments{"--mixture", directory_ / "noisy", "--csv", directory_ / "scores.csv"};
        const CliRun run = runScore("stems", arguments);
        VERIFY_SUCCEEDS(run);
        for (const char* part :
             {"\nu2 ", "400\n", "95% interval", "improvement", "SIR is undefined for 3 of 3 items"}) {
            VERIFY_CONTAINS(run.output, part);
        }
        const std::string csv = readFile(directory_ / "scores.csv", 10000);
        QVERIFY(csv.starts_with("name,sdr,sir,sar,si_sdr,stoi,estoi,lag_samples,unprocessed_sdr,"));
        QCOMPARE(std::ranges::count(csv, '\n'), 4);
        QCOMPARE(std::ranges::count(csv, ','), 4 * 15);
        QVERIFY(csv.contains(",400,"));
        VERIFY_CONTAINS(runScore("stems", arguments).errors, "already exists");
        VERIFY_CONTAINS(runScore("stems", {"--csv", directory_ / "clean/u0.wav", "--force"}).errors, "is an input");
    }

    void failureAffectsOnlyItsItem() {
        const CliRun run = runScore("partial", {"--json"});
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.errors, "error: u1: ");
        VERIFY_CONTAINS(run.errors, "extra.wav: has no reference");
        VERIFY_CONTAINS(run.errors, "u2.wav: has no estimate");
        nlohmann::json json = run.json();
        QVERIFY(json["scored"] == 1 && json["items"][1]["status"] == "failed" &&
                json["unmatched_references"].size() == 1);
        QVERIFY(json["mean"]["sdr"].is_number() && json["mean"]["sdr"] == json["items"][0]["sdr"]);
        QVERIFY(json["interval"]["sdr"].is_null() && json["mean"]["sir"].is_null());
    }

    void pesqIsVerifiedOnce() {
        const std::filesystem::path log = directory_ / "pesq.log";
        const CliRun run = runScore(
            "stems", {"--pesq", "echo >> '" + log.string() + "'; echo 4.5 #", "--pesq-variants", "p862", "--json"});
        VERIFY_SUCCEEDS(run);
        QVERIFY(run.json()["mean"]["pesq_p862"] == 4.5);
        QCOMPARE(std::filesystem::file_size(log), 4U);
        const CliRun wrongVariant = runScore("stems", {"--pesq", "echo 4.5 #", "--pesq-variants", "p862.2"});
        QVERIFY(wrongVariant.status == 1 && wrongVariant.output.empty());
        VERIFY_CONTAINS(wrongVariant.errors, "does not print p862.2");
    }

    void inputsThatCannotBeMatchedAreRejected() {
        VERIFY_CONTAINS(runScore("noisy/u0.WAV", {}).errors, "u0.WAV: is a file");
        writeSignal(directory_ / "other/x.wav", makeSyntheticSpeech(1, 1));
        VERIFY_CONTAINS(runScore("other", {}).errors, "has no file with the name of a reference");
    }
};

SUNDER_REGISTER_TEST(ScoreDirectoriesTest)
#include "score_directories_test.moc"
