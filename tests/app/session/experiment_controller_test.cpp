#include "app/session/experiment_controller.h"
#include "core/base/error.h"
#include "core/features/experiment/run.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_data.h"
#include "tests/support/test_registry.h"

#include <QSignalSpy>

using namespace sunder;
using namespace sunder::test;

class ExperimentControllerTest : public QObject {
    Q_OBJECT

    static ExperimentOptions makeOptions(const TemporaryDirectory& scratch) {
        ExperimentOptions options = writeSyntheticCorpus(scratch / "corpus");
        options.corpus.noises = {"hiss"};
        options.conditions = {"standard"};
        options.snrsDb = {0};
        return options;
    }

    [[nodiscard]] static bool waitUntilIdle(const ExperimentController& controller) {
        return waitUntil([&] { return controller.isIdle(); });
    }

private Q_SLOTS:
    void runProducesResultsSummaryAndReport() {
        const TemporaryDirectory scratch;
        SystemRunner systemRunner;
        ExperimentController controller(systemRunner);
        const QSignalSpy finished(&controller, &ExperimentController::runFinished);
        QVERIFY(!controller.hasResults() && !controller.hasCompleteResults());
        controller.startRun(makeOptions(scratch), scratch / "run");
        QVERIFY(controller.isBusy());
        QVERIFY(waitUntilIdle(controller));
        QCOMPARE(finished.size(), 1);
        QCOMPARE(finished[0][0].toString(), QString());
        QVERIFY(controller.hasCompleteResults());
        QCOMPARE(controller.summary().size(), 2U);
        QVERIFY(controller.requireReportFile() == scratch / "run/report.html");

        controller.selectScoreColumn(1);
        QVERIFY(waitUntilIdle(controller));
        QCOMPARE(controller.summaryColumn(), 1);
        QVERIFY(controller.summary().contains({.noise = 0, .condition = 1, .column = 1}));

        std::filesystem::remove(scratch / "run/report.html");
        QVERIFY_THROWS_EXCEPTION(Error, std::ignore = controller.requireReportFile());
    }

    void conflictingOutputsAreReplacedOnlyOnRequest() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = makeOptions(scratch);
        runExperiment(planExperiment(options), {.directory = scratch / "run"});
        SystemRunner systemRunner;
        ExperimentController controller(systemRunner);
        const QSignalSpy finished(&controller, &ExperimentController::runFinished);
        options.snrsDb = {5};
        controller.startRun(options, scratch / "run");
        QVERIFY(waitUntilIdle(controller));
        QCOMPARE(finished.size(), 1);
        VERIFY_CONTAINS(finished[0][0].toString().toStdString(), "differs in the SNRs");
        QVERIFY(!controller.hasResults());

        controller.restartReplacingOutputs();
        QVERIFY(waitUntilIdle(controller));
        QVERIFY(controller.hasCompleteResults());
        QVERIFY(readExperiment(scratch / "run").plan.options.snrsDb == options.snrsDb);
    }

    void unconfirmedCommandFailsTheRunWithoutRunning() {
        const TemporaryDirectory scratch;
        ExperimentOptions options = makeOptions(scratch);
        options.pesq = {"touch '" + (scratch / "marker").string() + "'; echo 4.5 #", {"p862"}};
        SystemRunner systemRunner;
        ExperimentController controller(systemRunner);
        const QSignalSpy failed(&controller, &ExperimentController::failed);
        QVERIFY(controller.listUnconfirmedCommands(options) == std::vector{options.pesq.command});
        controller.startRun(options, scratch / "run");
        QVERIFY(waitUntilIdle(controller));
        controller.restartReplacingOutputs();
        QVERIFY(waitUntilIdle(controller));
        QCOMPARE(failed.size(), 2);
        QVERIFY(!std::filesystem::exists(scratch / "marker"));

        controller.confirmCommands({options.pesq.command});
        QVERIFY(controller.listUnconfirmedCommands(options).empty());
        controller.startRun(options, scratch / "run");
        QVERIFY(waitUntilIdle(controller));
        QVERIFY(controller.hasCompleteResults() && std::filesystem::exists(scratch / "marker"));
    }

    void openedUtteranceUsesCellModel() {
        const TemporaryDirectory scratch;
        std::optional<Request> request;
        SystemRunner systemRunner;
        ExperimentController controller(systemRunner);
        connect(&controller, &ExperimentController::utteranceRequestReady, this,
                [&](const Request& ready) { request = ready; });
        controller.startRun(makeOptions(scratch), scratch / "run");
        QVERIFY(waitUntilIdle(controller));
        controller.openUtterance({.condition = 1}, 2);
        QVERIFY(waitUntilIdle(controller));
        QVERIFY(request.has_value());
        QVERIFY(request->inputs.testSpeech->path.filename() == "u2.wav");
        QVERIFY(std::filesystem::exists(*request->inputs.model));
    }

    void loadingDirectoryWithoutManifestFails() {
        const TemporaryDirectory scratch;
        SystemRunner systemRunner;
        ExperimentController controller(systemRunner);
        const QSignalSpy failed(&controller, &ExperimentController::failed);
        controller.loadResults(scratch.path());
        QVERIFY(waitUntilIdle(controller));
        QCOMPARE(failed.size(), 1);
        VERIFY_CONTAINS(failed[0][0].toString().toStdString(), "experiment.json");
        QVERIFY(!controller.hasResults());
    }
};

SUNDER_REGISTER_TEST(ExperimentControllerTest)
#include "experiment_controller_test.moc"
