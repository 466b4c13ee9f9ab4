#include "core/features/experiment/run.h"
#include "core/io/files.h"
#include "tests/app/support/experiment_view_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/support/synthetic_corpus.h"
#include "tests/support/test_registry.h"
#include "widgets/plots/category_plot.h"

#include <QClipboard>
#include <QHeaderView>
#include <QPlainTextEdit>

using namespace sunder;
using namespace sunder::test;

class ExperimentSystemsViewTest : public QObject {
    Q_OBJECT

    /// Returns a system that creates the file "system-marker" in `directory`, and copies its input.
    static ExternalSystem writeMarkerSystem(const TemporaryDirectory& directory) {
        writeFile(directory / "enhance.sh", "touch \"$(dirname \"$0\")/system-marker\"\ncp \"$1\" \"$2\"\n",
                  IfExists::Replace);
        return {.name = "Marker", .command = "sh '" + (directory / "enhance.sh").string() + "' {input} {output}"};
    }

    static std::string makePesqMarkerCommand(const TemporaryDirectory& directory) {
        return "touch '" + (directory / "pesq-marker").string() + "'; echo 4.5 #";
    }

    static int countMarkers(const TemporaryDirectory& directory) {
        return (std::filesystem::exists(directory / "system-marker") ? 1 : 0) +
               (std::filesystem::exists(directory / "pesq-marker") ? 1 : 0);
    }

    /// Runs an experiment with both commands in `directory`/run, then removes their markers.
    static ExperimentOptions writeMarkerExperiment(const TemporaryDirectory& directory) {
        ExperimentOptions options = writeSyntheticCorpus(directory / "corpus");
        options.corpus.noises = {"hiss"};
        options.conditions = {"standard"};
        options.snrsDb = {0};
        options.systems = {writeMarkerSystem(directory)};
        options.pesq = {makePesqMarkerCommand(directory), {"p862"}};
        runExperiment(planExperiment(options),
                      {.directory = directory / "run", .confirmedCommands = listExperimentCommands(options)});
        std::filesystem::remove(directory / "system-marker");
        std::filesystem::remove(directory / "pesq-marker");
        return options;
    }

    /// The text of the confirmation dialog, or an empty string if none is open.
    static std::string getShownCommands() {
        const QWidget* dialog = QApplication::activeModalWidget();
        return dialog == nullptr ? "" : dialog->findChild<QPlainTextEdit*>("commands")->toPlainText().toStdString();
    }

private Q_SLOTS:
    void openedCommandsRunOnlyAfterConfirmation() {
        const ExperimentViewFixture app;
        const TemporaryDirectory& directory = app.temporaryDirectory();
        const ExperimentOptions options = writeMarkerExperiment(directory);
        app.showView("experiment");
        QVERIFY(app.openResults("run"));
        app.clickCell(0, 2);
        QVERIFY(app.openUtterance(0));
        QVERIFY(app.session().pinned().at(0).snapshot != nullptr);
        QCOMPARE(countMarkers(directory), 0);

        // A new output directory has no cached results, so the run needs both commands.
        app.showView("experiment");
        app.enterPath("output", "second");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), options.systems[0].command + "\n\n" + options.pesq.command);
        saveScreenshot(*QApplication::activeModalWidget(), "experiment-confirmation");
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Return);
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(getShownCommands(), "");
        QCOMPARE(countMarkers(directory), 0);
        QVERIFY(!std::filesystem::exists(directory / "second"));

        QVERIFY(app.clickRunAndWait());
        QVERIFY(!getShownCommands().empty());
        clickLabeledButton(*QApplication::activeModalWidget(), "Run");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(countMarkers(directory), 2);

        QVERIFY(app.openResults("run"));
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), "");
        QCOMPARE(app.getNotice(), "");
    }

    void editedPesqCommandCountsAsTypedOnlyIfReplaced() {
        const ExperimentViewFixture app;
        const ExperimentOptions options = writeMarkerExperiment(app.temporaryDirectory());
        app.session().pipeline().systemRunner().confirmCommand(options.systems[0].command);
        const View& view = app.showView("experiment");
        QVERIFY(app.openResults("run"));
        app.enterPath("output", "second");
        clickLabeledButton(view, "▸ PESQ");
        auto& field = app.findControl<QLineEdit>("pesq");
        QTest::keyClick(&field, Qt::Key_End);
        QTest::keyClicks(&field, "x");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), options.pesq.command + 'x');
        clickLabeledButton(*QApplication::activeModalWidget(), "Cancel");

        app.enterField("pesq", "echo 4.5 #");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), "");
        QVERIFY(readExperiment(app.temporaryDirectory() / "second").isComplete());
        QVERIFY(!std::filesystem::exists(app.temporaryDirectory() / "pesq-marker"));
    }

    void pinnedSystemIsOfferedAndNeedsConfirmation() {
        const ExperimentViewFixture app;
        QVERIFY(app.openSyntheticProject());
        Request request = app.session().document().request();
        request.system = writeMarkerSystem(app.temporaryDirectory());
        app.session().document().addPins({Pin{"Marker", request}}, "pin");
        app.showView("experiment");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.findListItem("systems", "Marker").checkState(), Qt::Unchecked);
        app.toggleListItems("systems", {"Marker"});
        app.toggleListItems("methods", {"ortho", "cre"});
        app.enterFastSettings();
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), request.system->command);
        QCOMPARE(countMarkers(app.temporaryDirectory()), 0);
        clickLabeledButton(*QApplication::activeModalWidget(), "Run");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(countMarkers(app.temporaryDirectory()), 1);
        QCOMPARE(app.findControl<QTableView>("table").model()->headerData(2, Qt::Horizontal), "Marker");
    }

    void fourteenConditionsStayUsable() {
        const ExperimentViewFixture app;
        writeSyntheticCorpus(app.temporaryDirectory() / "corpus");
        const View& view = app.showView("experiment");
        app.enterPath("corpus", "corpus");
        app.enterField("snrs", "0");
        app.enterFastSettings();
        QCOMPARE(app.findControl<QListWidget>("methods").count(), 11);
        QVERIFY(app.findListItem("methods", "oracle_irm").text().endsWith("(oracle)"));
        app.toggleListItems("methods", {"ortho", "cre", "sparse", "spectral_subtraction", "wiener", "logmmse",
                                        "oracle_irm", "oracle_ibm"});
        clickLabeledButton(view, "▸ Protocol");
        app.enterField("more", "ortho:mu=1, cre:lambda_s=0.5:lambda_n=0.1, standard:rank=4");
        for (const char* name : {"Copy", "Second copy", "Removed"}) {
            app.addSystem(name, 0, "cp {input} {output}");
        }
        app.clickButton("removeSystem");
        app.addSystem("Failing", 0, "false {input} {output}");
        QVERIFY(app.waitUntilIdle());
        saveScreenshot(app.window(), "experiment-form-corpus");
        QVERIFY(app.clickRunAndWait());
        QCOMPARE(getShownCommands(), "");
        QCOMPARE(app.getNotice(), "");
        saveScreenshot(app.window(), "experiment-results-14");

        auto& table = app.findControl<QTableView>("table");
        const QAbstractItemModel& model = *table.model();
        QCOMPARE(model.columnCount(), 14);
        QCOMPARE(app.window().size(), QSize(1280, 720));
        for (int column = 0; column < model.columnCount(); ++column) {
            const QModelIndex cell = model.index(0, column);
            const QString title = model.headerData(column, Qt::Horizontal).toString();
            for (const QString& text : title.split(' ') << cell.data().toString()) {
                QVERIFY2(table.fontMetrics().horizontalAdvance(text) < table.columnWidth(column), qPrintable(text));
            }
            QVERIFY(!title.endsWith("(oracle)") || !cell.data(Qt::FontRole).value<QFont>().bold());
        }
        const QAbstractItemModel& systems = *app.findControl<QTableView>("systemTable").model();
        QCOMPARE(systems.rowCount(), 3);
        QCOMPARE(systems.index(1, 2).data(), "0 of 8");
        QCOMPARE(systems.index(2, 2).data(), "8 of 8");

        app.clickCell(1, 1);
        auto& bars = app.findControl<CategoryPlot>("bars");
        QCOMPARE(bars.categories(), QStringList{"rumble"});
        QTest::mouseClick(&bars, Qt::LeftButton, {},
                          bars.mapToWidget(-0.35, bars.series().at(1).values.at(0).value / 2));
        QCOMPARE(table.currentIndex(), model.index(1, 0));

        app.window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&app.window()));
        table.setFocus();
        QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
        const QString csv = QGuiApplication::clipboard()->text();
        VERIFY_CONTAINS(csv.toStdString(), "SDR (dB),Noisy,Standard,");
        VERIFY_CONTAINS(csv.toStdString(), ",Copy,Second copy,Failing");
        QVERIFY(!csv.contains("▼"));
    }
};

SUNDER_REGISTER_TEST(ExperimentSystemsViewTest)
#include "experiment_systems_view_test.moc"
