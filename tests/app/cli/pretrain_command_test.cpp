#include "tests/support/pretraining_data.h"
#include "tests/support/run_cli.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QTest>

using namespace sunder;

class PretrainCommandTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void reportsIntervalsAndRefusesAnotherSeed() {
        const test::TemporaryDirectory directory;
        test::writePretrainingData(directory / "data");
        const test::CliRun run = test::runCli({"pretrain", directory / "data", "-o", directory / "run", "--steps", "2",
                                               "--seed", "7", "--checkpoint-interval", "1", "--json"});
        VERIFY_SUCCEEDS(run);
        VERIFY_CONTAINS(run.errors, "step 1/2: training loss");
        QCOMPARE(std::ssize(run.json().at("losses")), 2);
        QVERIFY(std::filesystem::exists(run.json().at("model").get<std::string>()));

        const test::CliRun resumedRun = test::runCli({"pretrain", directory / "data", "-o", directory / "run"});
        QCOMPARE(resumedRun.status, 1);
        VERIFY_CONTAINS(resumedRun.errors, "seed 7, not 1");
        QCOMPARE(test::runCli({"pretrain", directory / "data", "-o", directory / "run", "--steps", "0"}).status, 2);
    }
};

SUNDER_REGISTER_TEST(PretrainCommandTest)
#include "pretrain_command_test.moc"
