#include "core/dataset/built_in_speech.h"
#include "core/io/files.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

#include <format>

using namespace sunder;

class VoicesCommandTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void trainsAndSynthesizes() {
        const test::TemporaryDirectory directory;
        const BuiltInSpeech speech = findBuiltInSpeech();
        // The built-in files share one name prefix, which makes them one speaker.
        const test::CliRun oneSpeakerRun =
            test::runCli({"voices", "train", speech.training[0], speech.training[1], "-o", directory / "voices.npz"});
        QCOMPARE(oneSpeakerRun.status, 1);
        VERIFY_CONTAINS(oneSpeakerRun.errors, "too little speech");

        createDirectory(directory / "speech");
        for (int index = 0; index < 12; ++index) {
            std::filesystem::copy_file(speech.training[index], directory / "speech" / std::format("{}_a.flac", index));
        }
        const test::CliRun run =
            test::runCli({"voices", "train", directory / "speech", "-o", directory / "voices.npz", "--json"});
        VERIFY_SUCCEEDS(run);
        QCOMPARE(run.json().at("speakers").get<int>(), 12);

        const std::vector<std::string> arguments{"voices", "synthesize", directory / "voices.npz", "-o",
                                                 directory / "out"};
        VERIFY_SUCCEEDS(test::runCli(arguments));
        QVERIFY(std::filesystem::exists(directory / "out/valid/synthetic-56.flac"));
        const test::CliRun repeatedRun = test::runCli(arguments);
        QCOMPARE(repeatedRun.status, 1);
        VERIFY_CONTAINS(repeatedRun.errors, "synthetic-01.flac");
    }
};

SUNDER_REGISTER_TEST(VoicesCommandTest)
#include "voices_command_test.moc"
