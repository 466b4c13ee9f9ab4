#include "app/shell/main_window.h"
#include "app/shell/stems_dialog.h"
#include "core/audio/audio_file.h"
#include "core/io/model_file.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/app/support/user_input.h"
#include "tests/app/support/window_fixture.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/controls/progress_strip.h"
#include "widgets/controls/score_table.h"
#include "widgets/plots/curve_plot.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFile>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSlider>
#include <QTabBar>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

namespace {

std::string getNoticeText(const WindowFixture& app, const QString& id) {
    return app.child<NoticeBar>(id == "error" ? "notices" : "documentNotices").text(id).toStdString();
}

/// Starts the open dialog's export and returns its summary.
QString runExportDialog(const WindowFixture& app, const fs::path& directory) {
    auto& dialog = *app.window().findChild<StemsDialog*>();
    enterText(app.child<QLineEdit>("outputDirectory"), formatPath(directory));
    const bool finished = app.waitUntilIdle();
    saveScreenshot(dialog, "window-stems");
    const QString summary = dialog.findChild<ProgressStrip*>()->text();
    clickLabeledButton(dialog, "Close");
    app.window().activateWindow();
    return finished && QTest::qWaitForWindowActive(&app.window()) ? summary : "not finished";
}

QString getProgramPath(const QString& name) {
    return QCoreApplication::applicationDirPath() + "/../bin/" + name;
}

/// Returns the exit status and the standard error output.
std::pair<int, std::string> runWindowProgram(const QStringList& arguments) {
    QProcess program;
    program.start(getProgramPath("sunder"), arguments);
    const bool exited = program.waitForFinished(300'000) && program.exitStatus() == QProcess::NormalExit;
    return {exited ? program.exitCode() : -1, program.readAllStandardError().toStdString()};
}

/// Whether the 200 samples at the peak of `expected` occur in `recorded`, up to a constant gain.
bool containsScaledSegment(const Signal& recorded, const Signal& expected) {
    constexpr Index length = 200;
    Index peakIndex = 0;
    expected.segment(length, expected.size() - 2 * length).maxCoeff(&peakIndex);
    const Signal pattern = expected.segment(length + peakIndex, length).normalized();
    for (Index offset = 0; offset + length <= recorded.size(); ++offset) {
        if (recorded[offset] > 0 && (recorded.segment(offset, length).normalized() - pattern).norm() < 1e-5F) {
            return true;
        }
    }
    return false;
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    SoundServer server_;

private Q_SLOTS:
    void loadTrainChangeCancelPlayExport() {
        const WindowFixture app;
        Session& session = app.session();
        const Inputs files = makeSyntheticRequest(app.temporaryDirectory().path()).inputs;
        saveScreenshot(app.window(), "window-start");

        QTest::keyClick(&app.child<QComboBox>("preset"), Qt::Key_Down); // Paper
        enterText(app.child<QDoubleSpinBox>("rank.number"), "12");
        enterText(app.child<QDoubleSpinBox>("iterations.number"), "20");
        dropFiles(app.child<AudioFilePicker>("Training speech"), {files.speech[0].path});
        VERIFY_CONTAINS(getNoticeText(app, "nextStep"), "noise");
        dropFiles(app.child<AudioFilePicker>("Training noise"), {files.noise[0].path});
        dropFiles(app.child<AudioFilePicker>("Test speech"), {files.testSpeech->path});
        scheduleFileSelection(files.testNoise->path);
        QTest::mouseClick(&app.child<AudioFilePicker>("Test noise"), Qt::LeftButton);
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(session.document().inputs(), files);
        QCOMPARE(getNoticeText(app, "nextStep"), "");
        QVERIFY(*session.snapshot()->scores.sdr > *session.snapshot()->mixtureScores.sdr + 3);
        const auto& scores = app.child<ScoreTable>("scores");
        QCOMPARE(scores.item(0, 1)->text(), QString::number(*session.snapshot()->mixtureScores.sdr, 'f', 2));
        QCOMPARE(scores.item(1, 1)->text(), QString::number(*session.snapshot()->scores.sdr, 'f', 2));
        QCOMPARE(app.child<CurvePlot>("cost").curves().front().points.size(), 20U);
        saveScreenshot(app.window(), "window-result");

        // The full training is cancelled at its first iteration, so the preview stays visible.
        const auto cancel = [&] { QTest::keyClick(&app.window(), Qt::Key_Escape); };
        connect(&session, &Session::trainingProgressChanged, this, cancel, Qt::SingleShotConnection);
        enterText(app.child<QDoubleSpinBox>("lambda_s.number"), "0,25");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(session.state(), Session::State::Cancelled);
        auto& speech = app.child<MatrixView>("speech");
        QCOMPARE(speech.title(), "Speech (preview)");
        VERIFY_CONTAINS(
            captureErrorMessage([&] { speech.exportTo(app.temporaryDirectory() / "a.png", IfExists::Fail); }),
            "preview");
        saveScreenshot(app.window(), "window-cancelled");
        clickLabeledButton(app.window(), "Resume");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(session.snapshot()->model->settings.lambdaS, 0.25);
        QCOMPARE(speech.title(), "Speech: CRE, λS 0.25, λN 0.1, rank 12, iterations 20, paper");

        const auto waitUntilPlayed = [&](const Signal& expected) {
            return waitUntil([&] { return containsScaledSegment(server_.readRecording(), expected); });
        };
        server_.startRecording();
        QTest::keyClick(&app.child<QDoubleSpinBox>("lambda_s.number"), Qt::Key_Space);
        QVERIFY(waitUntilPlayed(session.snapshot()->separation->speech.samples));
        int stateChangeCount = 0;
        const auto connection = connect(&app.player(), &Player::playingChanged, this, [&] { ++stateChangeCount; });
        auto& slider = app.child<QSlider>("lambda_s.slider");
        dragMouse(slider, getSliderPoint(slider, 0.3), getSliderPoint(slider, 0.8));
        QVERIFY(app.waitUntilIdle());
        QVERIFY(waitUntilPlayed(session.snapshot()->separation->speech.samples));
        QTest::keyClick(&slider, Qt::Key_3);
        QVERIFY(waitUntilPlayed(session.snapshot()->separation->noise.samples));
        disconnect(connection);
        QCOMPARE(stateChangeCount, 0);
        QTest::keyClick(&slider, Qt::Key_Space);
        QVERIFY(!app.player().isPlaying());

        QTest::keyClick(&slider, Qt::Key_E, Qt::ControlModifier);
        QCOMPARE(runExportDialog(app, app.temporaryDirectory() / "out"), "1 of 1 done.");
        QVERIFY(readAudio(app.temporaryDirectory() / "out/test-speech.speech.wav").audio.samples ==
                session.snapshot()->separation->speech.samples);
    }

    void savedModelReproducesResult() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const SnapshotPtr trained = app.session().snapshot();
        scheduleFileSelection(app.temporaryDirectory() / "mine");
        triggerMenuAction(app.window(), "Save model…");
        QVERIFY(app.waitUntilIdle());
        scheduleFileSelection(app.temporaryDirectory() / "mine.mat");
        triggerMenuAction(app.window(), "Export dictionaries to MATLAB…");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(readFile(app.temporaryDirectory() / "mine.mat", 1'000'000).starts_with("MATLAB 5.0"));

        triggerMenuAction(app.window(), "Default settings");
        dropFiles(app.window(), {app.temporaryDirectory() / "mine.npz"});
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.session().snapshot()->training.speech.empty());
        QVERIFY(app.session().snapshot()->separation->speech.samples == trained->separation->speech.samples);
        QVERIFY(!app.child<QSlider>("lambda_s.slider").isEnabled());
    }

    void copiedCommandReproducesResult() {
        const WindowFixture app;
        const fs::path directory = app.temporaryDirectory() / "it's a $directory";
        Request request = makeSyntheticRequest(directory);
        request.inputs.noise[0].range = {0.5, 3.25};
        request.inputs.testNoiseOffsetSeconds = 0.75;
        request.settings.lambdaN = 0.035;
        request.settings.snrDb = -2.5;
        request.settings.gainExponent = 1.5;
        request.constraints.mutedBases = {1, 9};
        app.workbench().openRequest(request);
        QVERIFY(app.waitUntilIdle());
        triggerMenuAction(app.window(), "Copy as command");
        QVERIFY(app.waitUntilIdle());

        QProcess shell;
        shell.setWorkingDirectory(formatPath(directory));
        shell.start("sh", {"-c", "PATH=$1:$PATH; " + QApplication::clipboard()->text(), "sh", getProgramPath({})});
        QVERIFY(shell.waitForFinished(120'000));
        QVERIFY2(shell.exitCode() == 0, shell.readAllStandardError());
        const Signal expected = app.session().snapshot()->separation->speech.samples;
        QVERIFY((readAudio(directory / "stems/mixture.speech.wav").audio.samples - expected).norm() <
                1e-5F * expected.norm());
    }

    void invalidInputIsReportedAndUndoable() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        writeFile(app.temporaryDirectory() / "<b>notes.wav", "no audio", IfExists::Fail);
        dropFiles(app.window(), {app.temporaryDirectory() / "<b>notes.wav"});
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(getNoticeText(app, "failure"), "<b>notes.wav");
        saveScreenshot(app.window(), "window-failure");
        QTest::keyClick(&app.window(), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(getNoticeText(app, "failure"), "");
        QVERIFY(app.session().snapshot()->separation);

        for (const std::string name : {"damaged.npz", "damaged.sunder"}) {
            writeFile(app.temporaryDirectory() / name, "{PK", IfExists::Fail);
            dropFiles(app.window(), {app.temporaryDirectory() / name});
            QVERIFY(app.waitUntilIdle());
            VERIFY_CONTAINS(getNoticeText(app, "error"), name);
            QVERIFY(app.session().snapshot()->separation);
        }
    }

    void controlsMatchMethodAndHaveAccessibleNames() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        for (const MethodDescriptor& method : getMethods()) {
            app.child<QComboBox>("method.choice").setCurrentText(toQString(method.label));
            QCOMPARE(app.session().document().settings().method, method.method);
            for (const std::string_view key :
                 {"lambda_s", "mu", "rank", "over_subtraction", "snr_floor", "local_criterion"}) {
                QCOMPARE(app.child<QSlider>(toQString(key) + ".slider").isVisible(), method.usesParameter(key));
            }
            QCOMPARE(app.child<QComboBox>("method.choice").currentText().endsWith("(oracle)"), method.isOracle());
        }
        QCOMPARE(app.child<QComboBox>("method.choice").count(), 11);
        app.showView("tune");
        for (const QWidget* widget : app.window().findChildren<QWidget*>()) {
            const auto* asButton = qobject_cast<const QAbstractButton*>(widget);
            const bool named =
                !widget->accessibleName().isEmpty() || (asButton != nullptr && !asButton->text().isEmpty());
            QVERIFY2(named || !widget->isVisible() || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
                         widget->focusProxy() != nullptr,
                     widget->metaObject()->className());
        }
    }

    void immersiveModeDisablesWindowShortcuts() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        app.showView("experiment");
        app.workbench().setImmersive(true);
        QTest::keyClick(&app.window(), Qt::Key_1, Qt::ControlModifier);
        QTest::keyClick(&app.window(), Qt::Key_Space);
        QCOMPARE(app.child<QTabBar>("views").currentIndex(), 4);
        QVERIFY(!app.player().isPlaying());
        QCOMPARE(app.window().windowTitle(), "Sunder");
        app.workbench().setImmersive(false);
        QTest::keyClick(&app.window(), Qt::Key_1, Qt::ControlModifier);
        QVERIFY(app.child<QWidget>("sidePanel").isVisible());
    }

    void windowClosesDuringTraining() {
        const WindowFixture app;
        Request request = makeSyntheticRequest(app.temporaryDirectory().path());
        request.settings.iterations = 10000;
        app.context().projectManager.createProject({request});
        QVERIFY(waitUntil([&] { return app.session().trainingProgress() != nullptr; }));
        QVERIFY(app.window().close());
    }

    void longRecordingIsTunedOnTimeRangeAndExportedInFull() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        constexpr int rateHz = 8000;
        const Signal samples = (makeSyntheticSpeech(5, 8, rateHz) + makeSyntheticNoise(5, 9, rateHz)).replicate(25, 1);
        writeAudio(app.temporaryDirectory() / "long.wav", {rateHz, samples}, IfExists::Fail);
        dropFiles(app.window(), {app.temporaryDirectory() / "long.wav"});
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.session().snapshot()->spectra->mixture->samples.size(), 30 * 16000);

        auto& overviewPlot = app.child<MatrixView>("wholeRecording");
        dragMouse(overviewPlot, overviewPlot.mapToWidget(100, 4000), overviewPlot.mapToWidget(106, 4000));
        QVERIFY(app.waitUntilIdle());
        const TimeRange range = *app.session().document().inputs().mixture->range;
        VERIFY_NEAR(range.startSeconds, 100, 0.5);
        VERIFY_NEAR(app.child<MatrixView>("speech").visibleColumns().high, range.endSeconds, 0.02);
        QTest::mouseClick(&overviewPlot, Qt::LeftButton, {}, overviewPlot.mapToWidget(60, 4000));
        QCOMPARE(app.player().durationSeconds(), 125.0);
        VERIFY_NEAR(app.player().positionSeconds(), 60, 0.5);
        saveScreenshot(app.window(), "window-long");

        clickLabeledButton(app.window(), "Export…");
        QCOMPARE(runExportDialog(app, app.temporaryDirectory() / "out"), "1 of 1 done.");
        const Audio speech = readAudio(app.temporaryDirectory() / "out/long.speech.wav").audio;
        QCOMPARE(speech.rateHz, rateHz);
        QCOMPARE(speech.length(), samples.size());
    }

    void batchExportContinuesAfterInvalidFile() {
        const WindowFixture app;
        QVERIFY(app.openSyntheticProject());
        const fs::path directory = app.temporaryDirectory() / "memos";
        fs::copy(app.temporaryDirectory() / "speech", directory);
        writeFile(directory / "bad.wav", "no audio", IfExists::Fail);
        triggerMenuAction(app.window(), "Separate a directory…");
        const auto& dialog = *app.window().findChild<StemsDialog*>();
        dropFiles(*dialog.findChild<AudioFilePicker*>(), {directory});
        QCOMPARE(runExportDialog(app, app.temporaryDirectory() / "out"), "3 of 4 done, 1 failed.");
        VERIFY_CONTAINS(dialog.findChild<QPlainTextEdit*>()->toPlainText().toStdString(), "bad.wav");
        QVERIFY(fs::exists(app.temporaryDirectory() / "out/talk3.noise.wav"));
    }

    void screenshotFlagWritesImageOrReportsError() {
        const TemporaryDirectory directory;
        const QString imagePath = formatPath(directory / "demo.png");
        const auto [status, errors] =
            runWindowProgram({"--mixture", formatPath(directory / "absent.wav"), "--screenshot", imagePath});
        QCOMPARE(status, 1);
        VERIFY_CONTAINS(errors, "absent.wav");
        QVERIFY(!QFile::exists(imagePath));
        QCOMPARE(runWindowProgram({"--view", "nonesuch"}).first, 2);
        QCOMPARE(runWindowProgram({"--demo", "--theme", "dark", "--size", "1280x720", "--screenshot", imagePath}).first,
                 0);
        QCOMPARE(QImage(imagePath).size(), QSize(1280, 720));
        QVERIFY(QImage(imagePath).pixelColor(1270, 5).lightness() < 128);
    }
};

SUNDER_REGISTER_TEST(WindowTest)
#include "window_test.moc"
