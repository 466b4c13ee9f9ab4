#include "core/audio/resample.h"
#include "tests/support/run_cli.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;

class ScoreCommandTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void scoresFilesAndExplainsUndefinedScores() {
        const TemporaryDirectory directory;
        const Signal speech = makeSyntheticSpeech(1, 1);
        const Signal noise = makeSyntheticNoise(1, 2).normalized() * speech.norm();
        writeSignal(directory / "clean.wav", speech);
        writeSignal(directory / "noise.wav", noise);
        writeSignal(directory / "estimate.wav", resampleSignal(speech + 0.1F * noise, 16000, 44100), 44100);
        writeSignal(directory / "short.wav", (speech + 0.1F * noise).head(12000));

        const auto runScore = [&](const char* estimate, const std::vector<std::string>& extraArguments = {}) {
            std::vector<std::string> arguments{"score", directory / estimate, "--reference", directory / "clean.wav",
                                               "--json"};
            arguments.append_range(extraArguments);
            return runCli(arguments);
        };
        const nlohmann::json withoutNoiseReference = runScore("estimate.wav").json();
        VERIFY_NEAR(withoutNoiseReference["si_sdr"].get<double>(), 20, 0.2);
        QVERIFY(withoutNoiseReference["sir"].is_null() &&
                withoutNoiseReference["sir_reason"] == "there is no noise reference");
        const nlohmann::json withNoiseReference =
            runScore("estimate.wav",
                     {"--noise-reference", directory / "noise.wav", "--pesq", "echo 4.5 #", "--pesq-variants", "p862"})
                .json();
        VERIFY_NEAR(withNoiseReference["sir"].get<double>(), 20, 0.3);
        QVERIFY(withNoiseReference["pesq_p862"] == 4.5 && withNoiseReference["estoi"].is_number());

        const CliRun unequal = runScore("short.wav");
        QCOMPARE(unequal.status, 1);
        VERIFY_CONTAINS(unequal.errors, "short.wav: has 12000 samples");
        VERIFY_SUCCEEDS(runScore("short.wav", {"--trim"}));
    }
};

SUNDER_REGISTER_TEST(ScoreCommandTest)
#include "score_command_test.moc"
