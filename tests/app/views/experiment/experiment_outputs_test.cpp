#include "core/features/experiment/run.h"
#include "core/io/files.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_registry.h"

using namespace sunder;
using namespace sunder::test;

class ExperimentOutputsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void editedTableIsReplacedOnlyOnRequest() {
        const WindowFixture app;
        ExperimentOptions options = writeSyntheticCorpus(app.temporaryDirectory() / "corpus");
        options.conditions = {"standard"};
        runExperiment(planExperiment(options), {.directory = app.temporaryDirectory() / "run"});
        const std::filesystem::path table = app.temporaryDirectory() / "run/tables.tex";
        const std::string original = readFile(table, 1'000'000);
        writeFile(table, "% edited", IfExists::Replace);

        app.showView("experiment");
        scheduleFileSelection(app.temporaryDirectory() / "run");
        clickLabeledButton(app.window(), "Open results…");
        QVERIFY(app.waitUntilIdle());
        clickLabeledButton(app.window(), "Run");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(readFile(table, 1'000'000), "% edited");
        clickLabeledButton(app.window(), "Replace");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(readFile(table, 1'000'000), original);
    }
};

SUNDER_REGISTER_TEST(ExperimentOutputsTest)
#include "experiment_outputs_test.moc"
