#include "app/session/application_context.h"
#include "core/audio/audio_file.h"
#include "core/model/presets.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/score_table.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/plots/waveform_plot.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QScrollBar>

#include <format>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class SeparateViewTest : public QObject {
    Q_OBJECT

    static constexpr int sdrColumn = 1;
    static constexpr int countColumn = 7;

    /// Writes clean/ and noisy/, each with item0.wav to item2.wav.
    static void writeTestSet(const WindowFixture& app) {
        const TemporaryDirectory& directory = app.temporaryDirectory();
        createDirectory(directory / "clean");
        createDirectory(directory / "noisy");
        for (int index = 0; index < 3; ++index) {
            const std::string name = std::format("item{}.wav", index);
            const Signal speech = makeSyntheticSpeech(1.5, 20 + index);
            const Signal noisy = speech + makeSyntheticNoise(1.5, 30 + index);
            writeAudio(directory / "clean" / name, {16000, speech}, IfExists::Fail);
            writeAudio(directory / "noisy" / name, {16000, noisy}, IfExists::Fail);
        }
    }

    static bool dropDirectory(const WindowFixture& app, const QString& pickerName, const fs::path& directoryName) {
        dropFiles(app.child<AudioFilePicker>(pickerName), {app.temporaryDirectory() / directoryName});
        return app.waitUntilIdle();
    }

    static QString readCell(const WindowFixture& app, int row, int column, const QString& tableName = "scores") {
        return app.child<ScoreTable>(tableName).item(row, column)->text().simplified();
    }

    static bool pressAltKey(const WindowFixture& app, Qt::Key key) {
        QTest::keyClick(&app.window(), key, Qt::AltModifier);
        return app.waitUntilIdle();
    }

    static Pin makeSystemPin(const WindowFixture& app, const ExternalSystem& system) {
        Request request = app.session().document().request();
        request.system = system;
        return {system.name, request};
    }

private Q_SLOTS:
    void meansStayWhileShownItemAndPinsChange() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        QCOMPARE(readCell(app, 1, countColumn), "1");
        QVERIFY(!app.child<QComboBox>("testItem").isVisible());
        writeTestSet(app);
        QVERIFY(dropDirectory(app, "Test speech", "clean"));
        Document& document = app.session().document();
        QTest::keyClick(&app.window(), Qt::Key_P);
        document.setParameter(getParameter("method"), static_cast<double>(Method::Wiener));
        QVERIFY(app.waitUntilIdle());
        const QString meanText = readCell(app, 2, sdrColumn);
        const QString pinMeanText = readCell(app, 1, sdrColumn);
        QVERIFY(meanText.contains(u'±'));
        saveScreenshot(app.window(), "separate-test-set");

        double sdrSum = 0;
        for (int index = 0; index < 3; ++index) {
            QCOMPARE(app.child<QComboBox>("testItem").currentIndex(), index);
            QCOMPARE(document.inputs().testNoiseOffsetSeconds, 1.5 * index);
            QVERIFY(areComparable(*app.session().pinned().at(0).snapshot, *app.session().snapshot()));
            QCOMPARE(readCell(app, 2, sdrColumn), meanText);
            QCOMPARE(readCell(app, 1, sdrColumn), pinMeanText);
            QCOMPARE(readCell(app, 2, countColumn), "3");
            sdrSum += app.session().snapshot()->scores.sdr.value();
            QVERIFY(pressAltKey(app, Qt::Key_Right));
        }
        VERIFY_NEAR(meanText.section(' ', 0, 0).remove(u'▼').toDouble(), sdrSum / 3, 0.006);
        document.history().undo();
        QCOMPARE(document.inputs().getShownTestItem(), document.inputs().testItems.front());
        QCOMPARE(document.pins().front().request.inputs, document.inputs());

        app.showView("tune");
        QVERIFY(app.waitUntilIdle());
        auto& pins = app.child<ScoreTable>("pins");
        QCOMPARE(readCell(app, 2, sdrColumn, "pins"), pinMeanText);
        VERIFY_CONTAINS(pins.item(2, sdrColumn)->toolTip().toStdString(), "improvement");
        saveScreenshot(app.window(), "tune-test-set");
        pins.setFocus();
        QTest::keyClick(&pins, Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier);
        const auto& summary = app.context().testSets.findResult(document.request())->summary;
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text().toStdString(),
                        formatFixed(summary->means.front().interval.low, 2));
    }

    void dragShowsOneFileUntilItEnds() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        writeTestSet(app);
        QVERIFY(dropDirectory(app, "Test speech", "clean"));
        Document& document = app.session().document();
        document.beginGesture();
        document.setParameter(getParameter("snr"), 5);
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(readCell(app, 1, countColumn), "1 of 3");
        QVERIFY(app.child<ScoreTable>("scores").horizontalHeaderItem(0)->text().contains("one file"));
        document.endGesture();
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(readCell(app, 1, countColumn), "3");
    }

    void recordingsNeedNoTrainingAndFailIndividually() {
        const WindowFixture app;
        writeTestSet(app);
        app.session().document().setSettings(selectMethod({}, Method::Wiener), {});
        QCOMPARE(app.child<AudioFilePicker>("Training noise").getDisplayedText(), "Not needed");
        QVERIFY(dropDirectory(app, "Recording to separate", "noisy"));
        QVERIFY(findButton(app.window(), "Pin").isEnabled());
        QVERIFY(app.child<Plot>("cost").isEmpty());
        QVERIFY(!app.child<Plot>("reference").isVisible());
        QVERIFY(readCell(app, 1, sdrColumn).contains("reference"));

        writeAudio(app.temporaryDirectory() / "clean/item1.wav", {16000, makeSyntheticSpeech(1, 1)}, IfExists::Replace);
        QVERIFY(dropDirectory(app, "Test speech", "clean"));
        QVERIFY(app.child<Plot>("reference").isVisible());
        const QString meanText = readCell(app, 1, sdrColumn);
        QVERIFY(meanText.contains('*'));
        QCOMPARE(readCell(app, 1, countColumn), "2 of 3");
        VERIFY_CONTAINS(app.child<ScoreTable>("scores").item(1, 0)->toolTip().toStdString(), "item1.wav");
        QVERIFY(pressAltKey(app, Qt::Key_Right));
        QCOMPARE(app.session().state(), Session::State::Failed);
        QCOMPARE(readCell(app, 1, sdrColumn), meanText);

        QVERIFY(pressAltKey(app, Qt::Key_Left));
        app.context().inputs.selectTimeRange({0.25, 1.25});
        const Inputs& inputs = app.session().document().inputs();
        QVERIFY(inputs.mixture->range);
        QCOMPARE(inputs.testItems.front(), inputs.getShownTestItem());
    }

    void waveformAndReferenceShareZoomAndPlayback() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        QTest::keyClick(&app.window(), Qt::Key_P);
        QVERIFY(app.waitUntilIdle());
        auto& waveform = app.child<WaveformPlot>("waveform");
        auto& reference = app.child<MatrixView>("reference");
        QVERIFY(reference.width() > 280 && reference.height() > 120 && waveform.height() > 100);
        QCOMPARE(app.window().size(), QSize(1280, 720));
        saveScreenshot(app.window(), "separate-pin");

        const Extent fullRange = reference.visibleColumns();
        QTest::keyClick(&waveform, Qt::Key_Plus);
        VERIFY_NEAR(reference.visibleColumns().size(), 1, 0.02);
        QTest::keyClick(&reference, Qt::Key_Plus);
        VERIFY_NEAR(waveform.getVisibleSeconds().size(), 1 / 1.5, 0.02);
        QTest::keyClick(&waveform, Qt::Key_Home);
        QCOMPARE(reference.visibleColumns(), fullRange);

        QVERIFY(waitUntil([&] { return app.context().playback.hasTrack(PlaybackController::Reference); }));
        QTest::mouseClick(&reference, Qt::LeftButton, {}, reference.mapToWidget(0.5, 4000));
        QCOMPARE(app.context().playback.activeTrack(), PlaybackController::Reference);
        QTest::mouseClick(&waveform, Qt::LeftButton, {}, waveform.mapToWidget(1, 0));
        VERIFY_NEAR(app.player().positionSeconds(), 1, 0.02);
    }

    void systemPinsShowLagOrMessage() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const Signal speech = app.session().snapshot()->separation->speech.samples;
        Signal delayed = Signal::Zero(speech.size() + 160);
        delayed.tail(speech.size()) = speech;
        writeAudio(app.temporaryDirectory() / "late.wav", {16000, delayed}, IfExists::Fail);
        app.session().document().addPins(
            {makeSystemPin(app, {.name = "Unconfirmed", .command = "cp {input} {output}"}),
             makeSystemPin(app, {.name = "Late", .path = app.temporaryDirectory() / "late.wav"})},
            {});
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.child<Plot>("pinnedSpeech").title(), "Speech: Late, lag 10.0 ms");
        QVERIFY(!app.child<Plot>("pinnedSpeech").isEmpty());

        app.showView("tune");
        QVERIFY(app.waitUntilIdle());
        auto& pins = app.child<ScoreTable>("pins");
        QVERIFY(readCell(app, 2, sdrColumn, "pins").contains("confirm"));
        QCOMPARE(pins.item(3, 0)->data(Qt::AccessibleTextRole).toString(), "Late, lag 10.0 ms");
        QTest::mouseClick(pins.viewport(), Qt::LeftButton, {}, pins.visualItemRect(pins.item(3, 0)).center());
        QVERIFY(app.waitUntilIdle());
        QVERIFY(!findButton(app.window(), "Restore").isEnabled());
        QCOMPARE(app.child<Plot>("difference").title(), "Current minus Late");
        clickLabeledButton(app.window(), "Add system…");
        QVERIFY(app.child<QWidget>("systemDialog").isVisible());
    }

    void thirteenRowsFitWithoutScrolling() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        Document& document = app.session().document();
        document.setParameter(getParameter("method"), static_cast<double>(Method::OracleIbm));
        for (int criterionDb = 0; criterionDb < 11; ++criterionDb) {
            document.setParameter(getParameter("local_criterion"), criterionDb);
            document.pin();
        }
        app.showView("tune");
        QVERIFY(app.waitUntilIdle());
        const auto& pins = app.child<ScoreTable>("pins");
        QCOMPARE(pins.rowCount(), 13);
        QTRY_COMPARE(pins.verticalScrollBar()->maximum(), 0);
        QCOMPARE(app.window().size(), QSize(1280, 720));
        saveScreenshot(app.window(), "tune-thirteen-rows");
    }
};

SUNDER_REGISTER_TEST(SeparateViewTest)
#include "separate_view_test.moc"
