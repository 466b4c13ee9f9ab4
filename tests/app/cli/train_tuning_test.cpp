#include "core/audio/audio_file.h"
#include "core/dataset/built_in_speech.h"
#include "core/io/model_file.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class TrainTuningTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    const std::filesystem::path speech_ = directory_ / "speech.wav";
    const std::filesystem::path noise_ = directory_ / "noise.wav";
    const std::filesystem::path model_ = directory_ / "model.npz";

    CliRun runTrain(const std::vector<std::string>& extraArguments) {
        std::vector<std::string> arguments{"train", "-o", model_, "--force"};
        arguments.append_range(extraArguments);
        return runCli(arguments);
    }

    /// Tunes on three validation mixtures, which do not overlap the first 3 s of the speech and the noise.
    CliRun runTuning(std::vector<std::string> arguments) {
        arguments.append_range(std::vector<std::string>{"--tune", "--valid-noise", noise_.string() + "@3-6"});
        for (const char* range : {"@3-4", "@4-5", "@5-6"}) {
            arguments.append_range(std::vector<std::string>{"--valid-speech", speech_.string() + range});
        }
        return runTrain(arguments);
    }

private Q_SLOTS:
    void initTestCase() {
        writeAudio(speech_, {16000, makeSyntheticSpeech(6, 1)}, IfExists::Fail);
        writeAudio(noise_, {16000, makeSyntheticNoise(6, 2)}, IfExists::Fail);
    }

    void onlyTrainedMethodsRequireAudio() {
        VERIFY_SUCCEEDS(runTrain({"--method", "wiener"}));
        QCOMPARE(loadModel(model_).settings.method, Method::Wiener);
        VERIFY_CONTAINS(runTrain({"--method", "wiener", "--speech", speech_}).errors, "--speech has no effect");

        const CliRun withoutSpeech = runTrain({"--noise", noise_});
        QCOMPARE(withoutSpeech.status, 2);
        VERIFY_CONTAINS(withoutSpeech.errors, "--speech is required, or --built-in-speech");
        VERIFY_CONTAINS(runTrain({"--speech", speech_}).errors, "--noise is required");
        const CliRun withoutValidation = runTrain({"--method", "wiener", "--tune"});
        QCOMPARE(withoutValidation.status, 2);
        VERIFY_CONTAINS(withoutValidation.errors, "--valid-speech");
    }

    void universalAdaptsToOptionalNoise() {
        VERIFY_SUCCEEDS(runTrain({"--method", "universal"}));
        VERIFY_CONTAINS(runCli({"info", model_}).output, "this is the built-in model");
        VERIFY_CONTAINS(runTrain({"--method", "universal", "--speech", speech_}).errors, "is not adapted");

        const CliRun adapted = runTrain({"--method", "universal", "--noise", noise_, "--adaptation-steps", "1",
                                         "--rate", "8000", "--max-attenuation", "6"});
        VERIFY_SUCCEEDS(adapted);
        VERIFY_CONTAINS(adapted.errors, "--rate has no effect");
        VERIFY_CONTAINS(adapted.errors, "--max-attenuation is not stored");
        const CliRun info = runCli({"info", model_});
        VERIFY_CONTAINS(info.output, "at 16000 Hz");
        VERIFY_CONTAINS(info.output, "adapted   to 1 noise recording;");
    }

    void builtInSpeechTrainsAndValidates() {
        const CliRun run = runTrain({"--built-in-speech", "--noise", noise_, "--rank", "2", "--iterations", "1",
                                     "--frame-stride", "64", "--protection", "off", "--separation-iterations", "1",
                                     "--lambda-s", "0.1", "--tune", "--json"});
        VERIFY_SUCCEEDS(run);
        const BuiltInSpeech speech = findBuiltInSpeech();
        QCOMPARE(loadModel(model_).speechFiles.size(), speech.training.size());
        QCOMPARE(run.json()["tuning"]["chosen"]["mixture_count"].get<std::size_t>(), speech.validation.size());
    }

    void baselineIsTunedOnValidationOrHeldOutAudio() {
        const CliRun run = runTuning({"--method", "wiener", "--tune-seeds", "2", "--json"});
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.errors, "--tune-seeds has no effect");
        const nlohmann::json tuning = run.json()["tuning"];
        QVERIFY(tuning["seed_count"] == 1 && tuning["held_out"] == false);
        QCOMPARE(loadModel(model_).settings.methodParameters.get("snr_floor"),
                 tuning["chosen"]["snr_floor"].get<double>());

        const CliRun heldOut =
            runTrain({"--method", "wiener", "--tune", "--speech", speech_, "--noise", noise_, "--json"});
        VERIFY_SUCCEEDS(heldOut);
        const nlohmann::json heldOutTuning = heldOut.json()["tuning"];
        QVERIFY(heldOutTuning["held_out"] == true && heldOutTuning["tied_count"].is_null());
        QVERIFY(heldOutTuning["chosen"]["interval"].is_null());
    }

    void tuningReportsIntervalsTiesAndTradeOff() {
        std::vector<std::string> arguments{"--speech",     speech_.string() + "@0-3",
                                           "--noise",      noise_.string() + "@0-3",
                                           "--rank",       "4",
                                           "--iterations", "5",
                                           "--lambda-n",   "0.1",
                                           "--tune-seeds", "2"};
        const CliRun textRun = runTuning(arguments);
        VERIFY_SUCCEEDS(textRun);
        VERIFY_CONTAINS(textRun.output, "], n = 3 × 2 seeds");

        arguments.emplace_back("--json");
        const nlohmann::json tuning = runTuning(arguments).json()["tuning"];
        const nlohmann::json& chosen = tuning["chosen"];
        QVERIFY(tuning["seed_count"] == 2 && chosen["mixture_count"] == 3);
        QVERIFY(chosen["interval"][0] < chosen["si_sdr"] && chosen["si_sdr"] < chosen["interval"][1]);
        int tiedCount = -1; // the chosen point is tied with itself
        for (const nlohmann::json& point : tuning["points"]) {
            tiedCount += point["tied_with_best"].get<bool>() ? 1 : 0;
        }
        QCOMPARE(tuning["tied_count"].get<int>(), tiedCount);
        VERIFY_CONTAINS(textRun.output, std::to_string(tiedCount) + " of the 6 other settings");
        VERIFY_CONTAINS(textRun.output, "trade-off Against ");
        VERIFY_CONTAINS(textRun.output, tuning["trade_off"]["text"].get<std::string>());
    }

    void invalidSeedCountIsAUsageError() {
        QCOMPARE(runTuning({"--method", "wiener", "--tune-seeds", "0"}).status, 2);
        QCOMPARE(runTuning({"--method", "wiener", "--tune-seeds", "21"}).status, 2);
        QCOMPARE(runTrain({"--method", "wiener", "--tune-seeds", "2"}).status, 2);
    }
};

SUNDER_REGISTER_TEST(TrainTuningTest)
#include "train_tuning_test.moc"
