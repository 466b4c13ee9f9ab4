#include "core/features/experiment/run.h"
#include "core/features/report/table.h"
#include "tests/app/support/experiment_view_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/category_plot.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/text.h"

#include <QTest>
#include <QtWidgets>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

/// Selects Standard and a small CRE grid on a synthetic corpus, with scratch/run as the output directory.
[[nodiscard]] bool fillExperimentForm(const ExperimentViewFixture& fixture) {
    writeSyntheticCorpus(fixture.temporaryDirectory() / "corpus");
    clickLabeledButton(fixture.window(), "▸ Protocol");
    fixture.enterFastSettings();
    fixture.enterPath("corpus", "corpus");
    fixture.toggleListItems("methods", {"ortho", "cre"});
    fixture.enterField("more", "cre:lambda_s=0/0.5:lambda_n=0.1");
    return fixture.waitUntilIdle();
}

} // namespace

class ExperimentViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void runsExperimentAndOpensUtterance() {
        const ExperimentViewFixture fixture;
        const View& view = fixture.showView("experiment");
        saveScreenshot(fixture.window(), "experiment-empty");
        fixture.clickButton("run");
        QVERIFY2(!fixture.getNotice().empty(), "Run without a corpus must report an error");
        QVERIFY(fillExperimentForm(fixture));
        QCOMPARE(fixture.child<QListWidget>("experiment.noises").count(), 2);
        fixture.clickButton("run");
        QVERIFY(fixture.waitUntilIdle());
        QCOMPARE(fixture.getNotice(), "");
        QVERIFY(fs::exists(fixture.temporaryDirectory() / "run/report.html"));

        const ExperimentResults results = readExperiment(fixture.temporaryDirectory() / "run");
        QVERIFY(results.isComplete() && results.plan.options.settings.rank == 8);
        const std::vector<double>& sdr = results.cells.at({.snr = 1, .noise = 1, .condition = 2}).columns[0].values;
        auto& table = fixture.child<QTableView>("experiment.table");
        const QModelIndex cell = table.model()->index(4, 2); // 5 dB, rumble, CRE
        QCOMPARE(cell.data().toString(), toQString(formatFixed((sdr[0] + sdr[1] + sdr[2] + sdr[3]) / 4, 2)));
        const CategoryValue bar = fixture.child<CategoryPlot>("experiment.bars").series().at(2).values.at(0);
        QVERIFY(bar.interval->low < bar.value && bar.value < bar.interval->high);
        saveScreenshot(fixture.window(), "experiment-means");

        QTest::keyClick(&fixture.child<QComboBox>("experiment.figure"), Qt::Key_Down);
        QVERIFY(cell.data().toString().contains(" ["));
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(cell).center());
        saveScreenshot(fixture.window(), "experiment-gains");
        auto& scatter = fixture.child<CurvePlot>("experiment.scatter");
        const QPointF point = scatter.curves().at(0).points.at(2);
        QCOMPARE(point.y(), sdr[2]);
        QTest::mouseClick(&scatter, Qt::LeftButton, {}, scatter.mapToWidget(point.x(), point.y()));
        QVERIFY(waitUntil([&] { return !view.isVisible(); }) && fixture.waitUntilIdle());
        VERIFY_NEAR(fixture.session().snapshot()->scores.sdr.value(), sdr[2], 1e-5);
        QCOMPARE(fixture.session().pipeline().getTrainedDictionaryCount(), 0);
    }

    void tableUpdatesDuringRunAndCanceledRunResumes() {
        const ExperimentViewFixture fixture;
        const View& view = fixture.showView("experiment");
        QVERIFY(fillExperimentForm(fixture));
        fixture.toggleListItems("noises", {"rumble"});
        // This mock PESQ program blocks once two cells are scored.
        const QString directory = formatPath(fixture.temporaryDirectory().path());
        clickLabeledButton(view, "▸ PESQ");
        fixture.enterField(
            "pesq",
            "cd '" + directory +
                "'; while [ $(ls run/work | grep -c scores) -ge 2 ] && [ -e hold ]; do sleep 0.05; done; echo 4.5 #");
        fixture.enterField("pesqVariants", "p862");
        writeFile(fixture.temporaryDirectory() / "hold", "", IfExists::Fail);
        fixture.clickButton("run");
        const QAbstractItemModel& table = *fixture.child<QTableView>("experiment.table").model();
        QVERIFY(waitUntil([&] { return table.rowCount() == 2 && table.index(1, 0).data() != "…"; }));
        QCOMPARE(table.index(0, 2).data(), "…");
        saveScreenshot(fixture.window(), "experiment-running");
        clickLabeledButton(view, "Cancel");
        QVERIFY(fixture.waitUntilIdle());
        QVERIFY(!fixture.child<QPushButton>("experiment.report").isEnabled());

        fs::remove(fixture.temporaryDirectory() / "hold");
        fixture.clickButton("run");
        QVERIFY(fixture.waitUntilIdle());
        QVERIFY(table.index(0, 2).data() != "…" && fixture.child<QPushButton>("experiment.report").isEnabled());

        fixture.enterField("snrs", "5");
        fixture.clickButton("run");
        QVERIFY(fixture.waitUntilIdle());
        VERIFY_CONTAINS(fixture.getNotice(), "differs in the SNRs");
        QCOMPARE(table.rowCount(), 2);
        saveScreenshot(fixture.window(), "experiment-refused");
        clickLabeledButton(fixture.window(), "Replace");
        QVERIFY(fixture.waitUntilIdle());
        QCOMPARE(table.rowCount(), 1);
    }

    void openedExperimentFillsTheForm() {
        const ExperimentViewFixture fixture;
        ExperimentOptions options = writeSyntheticCorpus(fixture.temporaryDirectory() / "corpus");
        options.corpus.noises = {"rumble", "hiss"};
        options.conditions = {"sparse:sparsity=1", "standard"};
        options.snrsDb = {0};
        options.pesq = {"echo 4.5 #", {"p862"}};
        runExperiment(planExperiment(options),
                      {.directory = fixture.temporaryDirectory() / "run", .confirmedCommands = {options.pesq.command}});

        fixture.showView("experiment");
        QVERIFY(fixture.openResults("run"));
        QCOMPARE(fixture.child<QTableView>("experiment.table").model()->rowCount(), 3);
        fixture.clickButton("copy");
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text().toStdString(), formatExperimentCommand(options) + " -o ");
    }
};

SUNDER_REGISTER_TEST(ExperimentViewTest)
#include "experiment_view_test.moc"
