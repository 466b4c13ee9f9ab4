#include "core/audio/audio_file.h"
#include "core/pipeline/pipeline.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;
using namespace sunder::test;

class SeparateBaselinesTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    std::string noisy_ = directory_ / "noisy.wav";
    std::string clean_ = directory_ / "clean.wav";

private Q_SLOTS:
    void initTestCase() {
        Signal speech = makeSyntheticSpeech(3, 1);
        speech.head(8000).setZero();
        const MixturePtr mixture =
            mixAtSnr(*makeClip("speech", speech, 16000), *makeClip("noise", makeSyntheticNoise(3, 2), 16000), 0);
        writeAudio(noisy_, {16000, mixture->samples}, IfExists::Fail);
        writeAudio(clean_, {16000, speech}, IfExists::Fail);
    }

    void commandLineMatchesThePipeline() {
        for (const MethodDescriptor& method : getMethods()) {
            if (method.needsTrainingAudio()) {
                continue;
            }
            const std::string key(method.key);
            std::vector<std::string> arguments{"separate", "--method", key, noisy_, "-o", directory_ / key};
            if (method.isOracle()) {
                arguments.insert(arguments.end(), {"--reference", clean_});
            }
            VERIFY_SUCCEEDS(runCli(arguments));
            const SnapshotPtr snapshot =
                Pipeline().run({.inputs = {.mixture = AudioFileRef{noisy_}, .testSpeech = AudioFileRef{clean_}},
                                .settings = {.method = method.method}});
            const Matrix stem = readAudio(directory_ / key / "noisy.speech.wav").audio.samples;
            QCOMPARE_LT((stem - snapshot->separation->speech.samples).cwiseAbs().maxCoeff(), 1e-5F);
            QCOMPARE_GT(*snapshot->scores.siSdr, *snapshot->mixtureScores.siSdr + 3);
        }
    }

    void misuseNamesTheCause() {
        const auto getErrors = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.begin(), {"separate", "-o", directory_ / "unused"});
            const CliRun run = runCli(arguments);
            return run.status != 0 ? run.errors : "succeeded";
        };
        VERIFY_CONTAINS(getErrors({"--method", "cre", noisy_}), "cre needs a model");
        VERIFY_CONTAINS(getErrors({"--method", "oracle_ibm", noisy_}), "its clean speech");
        VERIFY_CONTAINS(getErrors({"--method", "oracle_ibm", noisy_, "--reference", clean_ + "@0-1"}), "16000 samples");
        VERIFY_CONTAINS(getErrors({"--method", "wiener", noisy_, "--reference", clean_}), "only for an oracle");
        VERIFY_CONTAINS(getErrors({"--method", "wiener", noisy_, "--mute", "1"}), "no dictionaries");
        VERIFY_CONTAINS(getErrors({"model.npz", noisy_, "--window", "512"}), "needs --method");
        VERIFY_CONTAINS(getErrors({"model.npz"}), "input is required");
        QVERIFY(!std::filesystem::exists(directory_ / "unused"));
    }
};

SUNDER_REGISTER_TEST(SeparateBaselinesTest)
#include "separate_baselines_test.moc"
