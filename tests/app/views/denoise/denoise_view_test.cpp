#include "core/io/hash.h"
#include "tests/app/support/denoise_fixture.h"
#include "tests/app/support/screenshot.h"
#include "tests/app/support/sound_server.h"
#include "tests/support/test_registry.h"
#include "widgets/controls/audio_file_picker.h"
#include "widgets/controls/notice_bar.h"
#include "widgets/plots/matrix_view.h"
#include "widgets/text.h"

#include <QApplication>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QProcess>
#include <QSlider>
#include <QTabBar>

using namespace sunder;
using namespace sunder::test;
namespace fs = std::filesystem;

class DenoiseViewTest : public QObject {
    Q_OBJECT

    SoundServer server_;

    /// Sends the key to the focused widget, as the platform does.
    static void pressKey(const WindowFixture& app, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(app.window().focusWidget(), key, modifiers);
    }

    static std::string readExportNotice(const WindowFixture& app) {
        return app.child<NoticeBar>("notices").text("speechExport").toStdString();
    }

    /// Waits for the export, and for the window to become active after the file dialog.
    static bool waitForExport(const WindowFixture& app) {
        return app.waitUntilIdle() && QTest::qWaitForWindowActive(&app.window());
    }

private Q_SLOTS:
    void dropGivesPlayableResultInOneUndoStep() {
        const DenoiseFixture app;
        saveScreenshot(app.window(), "denoise-start");
        QVERIFY(app.dropRecording(app.writeRecording("<b>memo.wav")));
        saveScreenshot(app.window(), "denoise");
        QCOMPARE(app.getDocument().settings().method, Method::Universal);
        QCOMPARE(app.getDocument().history().count(), 1);
        QCOMPARE(app.window().size(), QSize(1280, 720));
        QCOMPARE(app.readLabel("recordingName"), "<b>memo.wav");
        VERIFY_NEAR(app.child<QLabel>("snrEstimate").text().section(' ', 2, 2).toDouble(), 10, 5);
        for (const char* name : {"sidePanel", "views", "scores", "cost"}) {
            QVERIFY2(!app.child<QWidget>(name).isVisible(), name);
        }
        int visiblePlotCount = 0;
        for (const Plot* plot : app.window().findChildren<Plot*>()) {
            visiblePlotCount += plot->isVisible() ? 1 : 0;
            QVERIFY(!plot->isVisible() || (!plot->isEmpty() && plot->width() > 1200 && plot->height() > 200));
        }
        QCOMPARE(visiblePlotCount, 2);

        const PlaybackController& playback = app.context().playback;
        pressKey(app, Qt::Key_Space);
        QVERIFY(app.player().isPlaying());
        QCOMPARE(playback.activeTrack(), PlaybackController::Speech);
        pressKey(app, Qt::Key_3);
        QCOMPARE(playback.activeTrack(), PlaybackController::Noise);
        QCOMPARE(app.child<MatrixView>("after").title(), "Removed sound");
        QVERIFY(app.child<MatrixView>("after").heatmap().values.get() ==
                &app.session().snapshot()->separation->noise.magnitudes);
        clickLabeledButton(app.window(), "1  Original");
        QCOMPARE(playback.activeTrack(), PlaybackController::Mixture);
        pressKey(app, Qt::Key_Space);
        QVERIFY(!app.player().isPlaying());

        pressKey(app, Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(app.getDocument().project(), Project());
        QVERIFY(app.child<QWidget>("sidePanel").isVisible());
    }

    void startButtonOpensRecordingAndDropReplacesIt() {
        const DenoiseFixture app;
        scheduleFileSelection(app.writeRecording());
        clickLabeledButton(app.window(), "Clean up a recording…");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.getDocument().isInDenoiseMode() && app.session().snapshot()->separation);

        const fs::path silence = app.writeRecording("silence.wav", Signal::Zero(8000));
        dropFiles(app.window(), {silence});
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.getDocument().inputs(), Inputs{.mixture = AudioFileRef{silence}});
        QCOMPARE(app.readLabel("recordingName"), "silence.wav");
        QVERIFY(!app.readLabel("snrEstimate").contains("dB"));

        writeFile(app.temporaryDirectory() / "notes.wav", "no audio", IfExists::Fail);
        dropFiles(app.window(), {app.temporaryDirectory() / "notes.wav"});
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(app.child<NoticeBar>("documentNotices").text("failure").toStdString(), "notes.wav");
        QVERIFY(app.child<MatrixView>("after").isEmpty());
        QVERIFY(app.window().close()); // without a prompt to save
    }

    void attenuationLimitReusesSeparationAndAppliesToExport() {
        const DenoiseFixture app;
        QVERIFY(app.dropRecording(app.writeRecording()));
        const SeparationPtr unlimited = app.session().snapshot()->separation;
        const std::string snrText = app.readLabel("snrEstimate");
        auto& number = app.findViewChild<QDoubleSpinBox>("max_attenuation.number");
        auto& slider = app.findViewChild<QSlider>("max_attenuation.slider");
        QCOMPARE(number.text(), "No limit");
        dragMouse(slider, getSliderPoint(slider, 0.6), getSliderPoint(slider, 0.3));
        QCOMPARE(app.getDocument().history().count(), 2);
        VERIFY_NEAR(number.value(), 30, 3);
        enterText(number, "20");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.session().snapshot()->unlimitedSeparation == unlimited);
        const Signal expected = unlimited->speech.samples + 0.1F * unlimited->noise.samples;
        QVERIFY((app.session().snapshot()->separation->speech.samples - expected).norm() < 1e-4F * expected.norm());
        QCOMPARE(app.readLabel("snrEstimate"), snrText);

        scheduleFileSelection(app.temporaryDirectory() / "clean");
        pressKey(app, Qt::Key_E, Qt::ControlModifier);
        QVERIFY(waitForExport(app));
        VERIFY_CONTAINS(readExportNotice(app), "clean.wav");
        QVERIFY((readAudio(app.temporaryDirectory() / "clean.wav").audio.samples - expected).norm() <
                2e-3F * expected.norm());

        QTest::keyClick(&slider, Qt::Key_End);
        QCOMPARE(number.text(), "No limit");
        QTest::keyClick(&number, Qt::Key_Return);
        QCOMPARE(getParameter("max_attenuation").get(app.getDocument().settings()), 100.0);
    }

    void exportOffersFiveFormatsAndUnusedName() {
        const DenoiseFixture app;
        const fs::path recording = app.writeRecording();
        QVERIFY(app.dropRecording(recording));
        writeFile(app.temporaryDirectory() / "memo.denoised.wav", "an earlier export", IfExists::Fail);
        QStringList filters;
        QTimer pollTimer;
        connect(&pollTimer, &QTimer::timeout, this, [&] {
            if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                pollTimer.stop();
                filters = dialog->nameFilters();
                static_cast<QDialog*>(dialog)->accept();
                app.window().activateWindow();
            }
        });
        pollTimer.start(5);
        clickLabeledButton(app.window(), "Export…");
        QVERIFY(waitForExport(app));
        saveScreenshot(app.window(), "denoise-exported");
        QCOMPARE(readAudio(app.temporaryDirectory() / "memo.denoised-2.wav").audio.length(), 7 * 16000);
        QCOMPARE(filters.size(), 5);

        for (const std::string extension : {".flac", ".m4a", ".mp3", ".opus"}) {
            QCOMPARE(filters.filter(toQString(extension)).size(), 1);
            const fs::path file = app.temporaryDirectory() / ("clean" + extension);
            scheduleFileSelection(file);
            clickLabeledButton(app.window(), "Export…");
            QVERIFY(waitForExport(app));
            VERIFY_CONTAINS(readExportNotice(app), "Wrote");
            const Audio audio = readAudio(file).audio;
            VERIFY_NEAR(static_cast<double>(audio.length()) / audio.rateHz, 7, 0.1);
        }

        const std::string recordingHash = computeFileSha256(recording);
        scheduleFileSelection(recording);
        scheduleMessageBoxAnswer(QMessageBox::Yes);
        clickLabeledButton(app.window(), "Export…");
        QVERIFY(app.waitUntilIdle());
        VERIFY_CONTAINS(readExportNotice(app), "is an input");
        QCOMPARE(computeFileSha256(recording), recordingHash);
    }

    void researchControlsKeepResultAndModeIsSaved() {
        const DenoiseFixture app;
        QVERIFY(app.dropRecording(app.writeRecording()));
        const SnapshotPtr result = app.session().snapshot();
        clickLabeledButton(app.window(), "Research controls");
        QVERIFY(app.waitUntilIdle());
        saveScreenshot(app.window(), "denoise-research");
        QVERIFY(app.session().snapshot() == result && !app.child<MatrixView>("speech").isEmpty());
        QVERIFY(app.child<QWidget>("sidePanel").findChild<QSlider*>("max_attenuation.slider")->isVisible());
        QCOMPARE(app.child<AudioFilePicker>("Training speech").getDisplayedText(), "Not needed");
        QCOMPARE(app.child<AudioFilePicker>("Training noise").getDisplayedText(), "Optional");
        clickLabeledButton(app.window(), "Simple view");
        QVERIFY(app.child<MatrixView>("after").isVisible());
        pressKey(app, Qt::Key_2, Qt::ControlModifier);
        QVERIFY(app.child<QTabBar>("views").isVisible() && app.child<QTabBar>("views").currentIndex() == 1);
        pressKey(app, Qt::Key_R, Qt::ControlModifier);
        QVERIFY(app.getDocument().isInDenoiseMode());

        const fs::path file = app.temporaryDirectory() / "memo.sunder";
        scheduleFileSelection(file);
        triggerMenuAction(app.window(), "Save project");
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.openSyntheticProject());
        QVERIFY(app.child<QWidget>("sidePanel").isVisible());
        dropFiles(app.window(), {file});
        QVERIFY(app.waitUntilIdle());
        QVERIFY(app.child<MatrixView>("after").isVisible() && !app.child<MatrixView>("after").isEmpty());
    }

    void severalRecordingsSelectWorkbench() {
        const DenoiseFixture app;
        const fs::path first = app.writeRecording();
        QVERIFY(app.dropRecording(first));
        dropFiles(app.window(), {first, app.writeRecording("second.wav", DenoiseFixture::makeNoisySamples(2))});
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(app.getDocument().inputs().testItems.size(), 2U);
        QVERIFY(app.child<QWidget>("sidePanel").isVisible());
        app.getDocument().history().undo();
        QVERIFY(app.getDocument().isInDenoiseMode());
    }

    void longRecordingShowsExcerptAndExportsInFull() {
        const DenoiseFixture app;
        const Signal samples = DenoiseFixture::makeNoisySamples().replicate(18, 1);
        QVERIFY(app.dropRecording(app.writeRecording("long.wav", samples)));
        saveScreenshot(app.window(), "denoise-long");
        QCOMPARE(app.session().snapshot()->separation->speech.samples.size(), 30 * 16000);
        auto& overviewPlot = app.findViewChild<MatrixView>("wholeRecording");
        dragMouse(overviewPlot, overviewPlot.mapToWidget(100, 4000), overviewPlot.mapToWidget(110, 4000));
        QVERIFY(app.waitUntilIdle());
        VERIFY_NEAR(app.child<MatrixView>("after").visibleColumns().low, 100, 0.5);

        scheduleFileSelection(app.temporaryDirectory() / "clean.wav");
        clickLabeledButton(app.window(), "Export…");
        QVERIFY(app.waitUntilIdle());
        QCOMPARE(readAudio(app.temporaryDirectory() / "clean.wav").audio.length(), samples.size());
    }

    void recordingArgumentOpensDenoiseModeUnlessViewIsGiven() {
        const DenoiseFixture app;
        const QString recording = formatPath(app.writeRecording("Memo.WAV"));
        const auto takeScreenshot = [&](const QString& name, const QStringList& flags) {
            const QString imagePath = formatPath(app.temporaryDirectory().path()) + '/' + name;
            QProcess::execute(QCoreApplication::applicationDirPath() + "/../bin/sunder",
                              QStringList{recording, "--screenshot", imagePath} + flags);
            return QImage(imagePath);
        };
        const QImage simple = takeScreenshot("simple.png", {});
        const QImage workbench = takeScreenshot("workbench.png", {"--view", "separate"});
        QVERIFY(!simple.isNull() && !workbench.isNull());
        // The spectrograms reach the column at x = 200 only without the side panel, which is gray.
        const auto countSaturatedPixels = [](const QImage& image) {
            int count = 0;
            for (int y = 100; y < 700; ++y) {
                count += image.pixelColor(200, y).hsvSaturation() > 60 ? 1 : 0;
            }
            return count;
        };
        QVERIFY(countSaturatedPixels(simple) > 200 && countSaturatedPixels(workbench) < 100);
    }
};

SUNDER_REGISTER_TEST(DenoiseViewTest)
#include "denoise_view_test.moc"
